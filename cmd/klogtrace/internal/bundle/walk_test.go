package bundle

import (
	"errors"
	"io"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/bundle/bundletest"
	"github.com/klogtrace/klogtrace/internal/logtest"
)

const (
	line  = "a line that is long enough for a record\n"
	start = "==== START logs for container c of pod n/p ====\n"
	end   = "==== END logs for container c of pod n/p ====\n"
)

type files = map[string]string

type visit struct {
	Member
	text string
}

func walk(t *testing.T, limits Limits, input string) (visits []visit, damage []error, err error) {
	w := Walker{
		Limits: limits, Progress: new(atomic.Int64),
		Damaged: func(_ string, err error) { damage = append(damage, err) },
		Visit: func(m Member, r io.Reader) (bool, error) {
			text, err := io.ReadAll(r)
			visits = append(visits, visit{m, string(text)})
			return true, err
		},
	}
	err = w.Stream(t.Context(), Member{Name: "in"}, struct{ io.Reader }{strings.NewReader(input)})
	return visits, damage, err
}

func TestEachLimitRefuses(t *testing.T) {
	three := files{"a": line, "b": line, "c": line}
	large := files{"a": strings.Repeat(line, 10_000)}
	for _, tc := range []struct {
		want   string
		lower  func(*Limits)
		inputs []string
	}{
		{"limit of 1 deep", func(l *Limits) { l.Depth = 1 }, []string{
			bundletest.Zstd(t, bundletest.Tar(t, three)), bundletest.Tar(t, files{"a": bundletest.Zip(t, three)}),
		}},
		{"limit of 3 entries", func(l *Limits) { l.Entries = 3 }, []string{
			bundletest.Tar(t, three), bundletest.Zip(t, three), strings.Repeat(start+line+end, 3),
		}},
		{"limit of 10 times its size", func(l *Limits) { l.Ratio, l.Grace = 10, 0 }, []string{
			string(logtest.Gzip(t, bundletest.Tar(t, large))), bundletest.Zstd(t, bundletest.Tar(t, large)), bundletest.Zip(t, large),
		}},
	} {
		for _, input := range tc.inputs {
			_, damage, err := walk(t, DefaultLimits, input)
			require.NoError(t, errors.Join(append(damage, err)...), tc.want)

			limits := DefaultLimits
			tc.lower(&limits)
			_, damage, err = walk(t, limits, input)
			require.ErrorContains(t, err, tc.want)
			assert.Empty(t, damage, tc.want)
		}
	}
}

func TestSingleLogCannotExpandWithoutEnd(t *testing.T) {
	plain, err := Decompress(strings.NewReader(strings.Repeat(bundletest.Zstd(t, strings.Repeat("a", 1<<20)), 1000)))
	require.NoError(t, err)
	_, err = io.Copy(io.Discard, plain)
	require.ErrorContains(t, err, "limit of 1100 times its size")
}

func TestNamesStayInsideTheArchive(t *testing.T) {
	odd := files{"../../a": line, "./b": line, "/c": line, `d\e`: line}
	for _, input := range []string{bundletest.Tar(t, odd), bundletest.Zip(t, odd)} {
		visits, _, err := walk(t, DefaultLimits, input)
		require.NoError(t, err)
		var names []string
		for _, v := range visits {
			names = append(names, v.Name)
		}
		assert.Equal(t, []string{"in/a", "in/b", "in/c", "in/d/e"}, names)
	}
}

func TestPartsOfADumpKeepTheirTextAndPlace(t *testing.T) {
	long := strings.Repeat("x", 3*headSize) + "\n"
	visits, damage, err := walk(t, DefaultLimits, "cut off\n"+start+long+end+"{}\n"+start+"no newline"+end)
	require.NoError(t, errors.Join(append(damage, err)...))
	visits = slices.DeleteFunc(visits, func(v visit) bool { return v.text == "" || v.text == "{}\n" })
	require.Len(t, visits, 3)
	assert.Equal(t, []string{"cut off\n", long, "no newline"}, []string{visits[0].text, visits[1].text, visits[2].text})
	assert.Equal(t, []uint64{0, 2, 6}, []uint64{visits[0].LinesBefore, visits[1].LinesBefore, visits[2].LinesBefore})
	assert.Equal(t, "p", visits[2].Container.Pod)
}

func FuzzWalk(f *testing.F) {
	f.Add(start + line + end)
	f.Add("==> Audit <==\n==> etcd [0123456789ab] <==\n" + line)
	f.Add(bundletest.Tar(f, files{"a": line, "b": bundletest.Zip(f, files{"c": start + line})}))
	f.Add(bundletest.Zstd(f, line))
	limits := Limits{Depth: 4, Entries: 50, Ratio: 10, Grace: 1 << 20}
	f.Fuzz(func(t *testing.T, input string) {
		visits, _, err := walk(t, limits, input)
		if err != nil {
			require.ErrorAs(t, err, new(LimitError))
		}
		require.LessOrEqual(t, len(visits), limits.Entries)
		for _, v := range visits {
			require.True(t, v.Name == "in" || strings.HasPrefix(v.Name, "in/"), v.Name)
		}
	})
}
