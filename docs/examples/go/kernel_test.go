package kernel

import (
	"bytes"
	"testing"
)

var text = bytes.Repeat([]byte("a line of text\n"), 100)

func TestCountAgreesWithGo(t *testing.T) {
	for length := range text {
		got, want := Count(&text[0], uint64(length), 'e'), bytes.Count(text[:length], []byte("e"))
		if got != uint64(want) {
			t.Fatalf("in %d bytes: got %d, want %d", length, got, want)
		}
	}
}

func BenchmarkAssembly(b *testing.B) {
	for i := 0; i < b.N; i++ {
		Count(&text[0], 1, 'e')
	}
}
