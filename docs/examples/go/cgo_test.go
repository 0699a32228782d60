//go:build cgo

package kernel

import (
	"testing"

	"kernel/viacgo"
)

func BenchmarkCgo(b *testing.B) {
	for i := 0; i < b.N; i++ {
		viacgo.Count(&text[0], 1, 'e')
	}
}
