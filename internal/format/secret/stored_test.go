package secret_test

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/klogtrace/klogtrace/internal/format/secret"
)

func TestTheObjectOfAWriteThatKineFailedStaysOut(t *testing.T) {
	const value = `value:"k8s\x00{\"a\":{}}: hunter2"`
	for text, want := range map[string]string{
		`error in txn success:{request_put:{key:"/a" ` + value + `}}: no luck`:    `error in txn success:{request_put:{key:"/a" value:…}: no luck`,
		`error in txn success:<request_put:<key:"/a" ` + value + ` > > : no luck`: `error in txn success:<request_put:<key:"/a" value:…> : no luck`,
		`error in txn success:<request_put:<key:"/a" value:"hunter2`:              `error in txn success:<request_put:<key:"/a" value:…`,
		`request:"success:<request_put:<key:\"/a\" value_size:407 >>"`:            `request:"success:<request_put:<key:\"/a\" value_size:407 >>"`,
	} {
		got, _ := secret.OutOfText(text)
		assert.Equal(t, want, got)
		assert.False(t, secret.IsIn(got))
		quoted, _ := secret.OutOfText("msg=" + strconv.Quote(text))
		assert.NotContains(t, quoted, "hunter2")
	}
}
