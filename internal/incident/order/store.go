package order

import (
	"bytes"
	"encoding/gob"

	"github.com/klauspost/compress/s2"

	"github.com/klogtrace/klogtrace/internal/spool"
)

// store keeps lists of items in a spool, to be read in any order.
type store struct {
	spool.Spool
	// The encoder writes to plain, and the decoder reads from it. They last, since learning the types costs more than most lists do.
	encoder *gob.Encoder
	decoder *gob.Decoder
	plain   bytes.Buffer
	packed  []byte
}

func (s *store) put(items []Item) spool.Part {
	if s.encoder == nil {
		s.start()
	}
	s.plain.Reset()
	s.Fail(s.encoder.Encode(items))
	s.packed = s2.Encode(s.packed[:cap(s.packed)], s.plain.Bytes())
	return s.Add(s.packed)
}

// start passes an empty list, since gob describes its types only with the first.
func (s *store) start() {
	s.encoder, s.decoder = gob.NewEncoder(&s.plain), gob.NewDecoder(&s.plain)
	s.Fail(s.encoder.Encode([]Item{}))
	s.Fail(s.decoder.Decode(new([]Item)))
}

// get returns nothing once the spool has failed.
func (s *store) get(part spool.Part) (items []Item) {
	if s.Err() == nil {
		s.Fail(s.read(part, &items))
	}
	if s.Err() != nil {
		return nil
	}
	return items
}

func (s *store) read(part spool.Part, items *[]Item) error {
	packed := bytes.NewBuffer(s.packed[:0])
	if _, err := packed.ReadFrom(s.Reader(part)); err != nil {
		return err
	}
	s.packed = packed.Bytes()
	s.plain.Reset()
	plain, err := s2.Decode(s.plain.AvailableBuffer(), s.packed)
	if err != nil {
		return err
	}
	s.plain = *bytes.NewBuffer(plain)
	return s.decoder.Decode(items)
}
