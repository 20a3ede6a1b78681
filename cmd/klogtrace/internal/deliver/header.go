package deliver

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"

	"golang.org/x/net/http/httpguts"
)

const maxHeaderFile = 64 << 10

// No error here quotes its input: a header that is mistyped still holds its secret.
var errHeaderForm = errors.New("must be 'Name: value' or NAME=VALUE")

// ParseHeaders reads curl's forms of a header, and NAME=VALUE. A name with no values is a header to leave out.
func ParseHeaders(args []string) (http.Header, error) {
	header := http.Header{}
	for _, arg := range args {
		add := addHeader
		if strings.HasPrefix(arg, "@") {
			add = addHeaderFile
		}
		if err := add(header, arg); err != nil {
			return nil, err
		}
	}
	return header, nil
}

func addHeader(header http.Header, text string) error {
	at := strings.IndexAny(text, ":=;")
	if at < 0 {
		return errHeaderForm
	}
	name, separator, value := text[:at], text[at], strings.TrimSpace(text[at+1:])
	if !httpguts.ValidHeaderFieldName(name) || separator == ';' && value != "" {
		return errHeaderForm
	}
	if !httpguts.ValidHeaderFieldValue(value) {
		return fmt.Errorf("%s has a line break or another control character in its value", name)
	}
	if separator == ':' && value == "" {
		header[http.CanonicalHeaderKey(name)] = nil
		return nil
	}
	header.Add(name, value)
	return nil
}

func addHeaderFile(header http.Header, arg string) error {
	file, err := os.Open(strings.TrimPrefix(arg, "@"))
	if err != nil {
		return fmt.Errorf("@FILE: %w", err)
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxHeaderFile+1))
	if err != nil {
		return fmt.Errorf("@FILE: %w", err)
	}
	if len(text) > maxHeaderFile {
		return fmt.Errorf("%s is larger than %d KiB", arg, maxHeaderFile>>10)
	}
	for i, line := range strings.Split(string(text), "\n") {
		if strings.TrimSpace(line) == "" {
			continue
		}
		if err := addHeader(header, line); err != nil {
			return fmt.Errorf("%s, line %d: %w", arg, i+1, err)
		}
	}
	return nil
}

// parseHeaderList reads the environment's form: pairs between commas, with percent-encoded values.
func parseHeaderList(list string) (http.Header, error) {
	header := http.Header{}
	for i, pair := range strings.Split(list, ",") {
		if strings.TrimSpace(pair) == "" {
			continue
		}
		name, encoded, isPair := strings.Cut(pair, "=")
		name = strings.TrimSpace(name)
		if !isPair || !httpguts.ValidHeaderFieldName(name) {
			return nil, fmt.Errorf("entry %d must be NAME=VALUE", i+1)
		}
		value, err := url.PathUnescape(strings.TrimSpace(encoded))
		if err != nil || !httpguts.ValidHeaderFieldValue(value) {
			return nil, fmt.Errorf("entry %d has a bad %% escape or a control character", i+1)
		}
		header.Add(name, value)
	}
	return header, nil
}
