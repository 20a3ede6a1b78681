package collect

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"k8s.io/client-go/rest"

	"github.com/klogtrace/klogtrace/internal/plaintext"
)

const (
	// atOnce is how many requests are under way, at most.
	atOnce = 3
	// A list comes in pages of pageSize, and stops at maxItems.
	pageSize, maxItems = 500, 50_000
	// A request gets so long for the start of its answer, and for all of it.
	answerWithin, endWithin = 20 * time.Second, 3 * time.Minute
	tries                   = 3
)

// client reads plain JSON into types of our own, so that nothing is held of an object but what is used.
type client struct {
	http *http.Client
	base *url.URL
}

func newClient(config *rest.Config) (*client, error) {
	base, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return nil, err
	}
	httpClient, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, err
	}
	own := *httpClient
	own.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse } // the credentials would go along
	return &client{&own, base}, nil
}

// refusal is an answer that is no success.
type refusal struct {
	status  int
	message string
	retryIn time.Duration
}

func (r *refusal) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("%d %s", r.status, cmp.Or(r.message, http.StatusText(r.status))), ".")
}

func hasStatus(err error, status int) bool {
	refused, ok := errors.AsType[*refusal](err)
	return ok && refused.status == status
}

// get gives use the answer. It tries again only when the server asks for that.
func (c *client) get(ctx context.Context, path string, query url.Values, header http.Header, use func(*http.Response) error) error {
	address := c.base.JoinPath(path)
	address.RawQuery = query.Encode()
	for try := 1; ; try++ {
		err := c.getOnce(ctx, address.String(), header, use)
		refused, ok := errors.AsType[*refusal](err)
		if !ok || refused.retryIn == 0 || try == tries {
			return err
		}
		select {
		case <-time.After(refused.retryIn):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

func (c *client) getOnce(ctx context.Context, address string, header http.Header, use func(*http.Response) error) error {
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	deadline := func(after time.Duration, what string) *time.Timer {
		return time.AfterFunc(after, func() { giveUp(fmt.Errorf("%s within %v", what, after)) })
	}
	defer deadline(endWithin, "the answer did not end").Stop()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, http.NoBody)
	if err != nil {
		return err
	}
	maps.Copy(request.Header, header)
	unanswered := deadline(answerWithin, "no answer")
	response, err := c.http.Do(request)
	unanswered.Stop()
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return cmp.Or(context.Cause(ctx), failed.Err)
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return refusalOf(response)
	}
	if err := use(response); err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	return nil
}

func refusalOf(response *http.Response) *refusal {
	const longestMessage, longestWait = 300, 10
	body, _ := io.ReadAll(io.LimitReader(response.Body, 64<<10)) // its status says enough
	var status struct{ Message string }
	if json.Unmarshal(body, &status) != nil {
		status.Message, _, _ = strings.Cut(string(body), "\n")
	}
	seconds, _ := strconv.Atoi(response.Header.Get("Retry-After")) // with none it is not tried again
	return &refusal{response.StatusCode, plaintext.Shorten(status.Message, longestMessage), time.Duration(min(max(seconds, 0), longestWait)) * time.Second}
}

func getJSON[T any](ctx context.Context, c *client, path string, query url.Values) (value T, err error) {
	const largest = 256 << 20
	err = c.get(ctx, path, query, nil, func(response *http.Response) error {
		return json.NewDecoder(io.LimitReader(response.Body, largest)).Decode(&value)
	})
	return value, err
}

// objectList is a list as kubectl writes it.
type objectList[T any] struct {
	Kind     string `json:"kind"`
	Metadata struct {
		Continue string `json:"continue,omitempty"`
	} `json:"metadata"`
	Items []T `json:"items"`
}

// list returns what it has got beside an error.
func list[T any](ctx context.Context, c *client, path, fields string) (items []T, err error) {
	query := url.Values{"limit": {strconv.Itoa(pageSize)}, "fieldSelector": {fields}}
	for len(items) < maxItems {
		page, err := getJSON[objectList[T]](ctx, c, path, query)
		items = append(items, page.Items...)
		if err != nil || page.Metadata.Continue == "" {
			return items, err
		}
		query.Set("continue", page.Metadata.Continue)
	}
	return items, fmt.Errorf("there are over %d, and the rest were not read", maxItems)
}
