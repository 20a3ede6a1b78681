package incident

import (
	"encoding/binary"
	"slices"
)

// Dictionary compresses texts one by one. Encoded text must start with the plain text's length as a uvarint.
type Dictionary interface {
	Encode(dst, src []byte) []byte
	Decode(dst, src []byte) ([]byte, error)
}

const (
	// A packed text is packedMark, which UTF-8 never has, then the number of its dictionary, and then what that encoded.
	packedMark   = 0xff
	packedHeader = 2
	// sampleBytes is the text from which a dictionary is made, and dictionaryBytes what that then takes.
	sampleBytes, dictionaryBytes = 48 << 10, 96 << 10
)

// packer keeps quoted lines small. They are most of what a fact takes, they are much alike, and few are ever shown.
type packer struct {
	dictionaries [256]Dictionary
}

func isPacked(text string) bool {
	return len(text) > packedHeader && text[0] == packedMark
}

// packAll takes all texts that are held, and packs those that are plain.
func (p *packer) packAll(texts []*string, newDictionary func([]byte) Dictionary) {
	var used [len(p.dictionaries)]Dictionary
	var plain []*string
	for _, text := range texts {
		if isPacked(*text) {
			used[(*text)[1]] = p.dictionaries[(*text)[1]]
		} else if *text != "" {
			plain = append(plain, text)
		}
	}
	p.dictionaries = used

	free := slices.Index(p.dictionaries[:], nil)
	if sample := sampleOf(plain); free >= 0 && len(sample) == sampleBytes {
		p.dictionaries[free] = newDictionary(sample)
		p.pack(plain, byte(free)) //nolint:gosec // there are 256
	}
}

// bytes is what the dictionaries take.
func (p *packer) bytes() (bytes int) {
	for _, d := range p.dictionaries {
		if d != nil {
			bytes += dictionaryBytes
		}
	}
	return bytes
}

// sampleOf returns up to sampleBytes, from all over the texts.
func sampleOf(texts []*string) (sample []byte) {
	total := 0
	for _, text := range texts {
		total += len(*text)
	}
	passed := 0
	for _, text := range texts {
		passed += len(*text)
		if len(sample)*total < passed*sampleBytes {
			sample = append(sample, *text...)
		}
	}
	return sample[:min(len(sample), sampleBytes)]
}

func (p *packer) pack(texts []*string, number byte) {
	var plain, encoded, packed []byte
	for i, text := range texts {
		if i > 0 && *text == string(plain) { // as a request's Line and the first of its Lines often are
			*text = *texts[i-1]
			continue
		}
		plain = append(plain[:0], *text...)
		encoded = p.dictionaries[number].Encode(encoded[:cap(encoded)], plain)
		packed = append(append(packed[:0], packedMark, number), encoded...)
		*text = string(packed)
	}
}

// Readable returns the request with Lines that can be read. It makes a copy if it must unpack any,
// since r stays in memory until very many others are done too.
func (a *Analyzer) Readable(r *Request) *Request {
	if !slices.ContainsFunc(r.Lines, func(l Line) bool { return isPacked(l.Text) }) {
		return r
	}
	plain := *r
	plain.Lines = a.packer.plainLines(r.Lines)
	return &plain
}

// withPlainClaims returns a copy, for the same reason.
func (p *packer) withPlainClaims(i *Incident) *Incident {
	plain := *i
	for _, claims := range []*[]Claim{&plain.Evidence, &plain.Harm, &plain.Before} {
		*claims = slices.Clone(*claims)
		for n, c := range *claims {
			(*claims)[n].Lines = p.plainLines(c.Lines)
		}
	}
	return &plain
}

func (p *packer) plainLines(lines []Line) []Line {
	lines = slices.Clone(lines)
	for i := range lines {
		lines[i].Text = p.plain(lines[i].Text)
	}
	return lines
}

func (p *packer) plain(text string) string {
	if !isPacked(text) || p.dictionaries[text[1]] == nil {
		return text
	}
	plain, err := p.dictionaries[text[1]].Decode(nil, []byte(text[packedHeader:]))
	if err != nil {
		return text // it only looked packed
	}
	return string(plain)
}

// plainLength is the length of a text, packed or not.
func plainLength(text string) int {
	if !isPacked(text) {
		return len(text)
	}
	length, _ := binary.Uvarint([]byte(text[packedHeader:min(len(text), packedHeader+binary.MaxVarintLen32)]))
	return int(length) //nolint:gosec // it has at most 35 bits
}
