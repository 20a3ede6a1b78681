package logfile

import (
	"encoding/binary"
	"os"
	"strings"
)

// IsGzip goes by the file's name.
func IsGzip(path string) bool {
	return strings.HasSuffix(path, ".gz")
}

// EndsAt reports whether the file's text is just so long. It is false where that cannot be told.
func EndsAt(path string, length int64) bool {
	info, err := os.Stat(path)
	if err != nil {
		return false
	}
	if !IsGzip(path) {
		return info.Size() == length
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	// A gzip file ends with the length of its text (RFC 1952, ISIZE).
	var size [4]byte
	_, err = file.ReadAt(size[:], info.Size()-int64(len(size)))
	return err == nil && int64(binary.LittleEndian.Uint32(size[:])) == length
}
