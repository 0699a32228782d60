// Package viacgo calls the same kernel through cgo, for the benchmark.
package viacgo

// #include "../kernel.c"
import "C"

func Count(bytes *byte, length uint64, wanted uint8) uint64 {
	return uint64(C.Count((*C.uint8_t)(bytes), C.size_t(length), C.uint8_t(wanted)))
}
