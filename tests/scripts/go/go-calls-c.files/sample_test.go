package sample

import (
	"runtime"
	"sync"
	"testing"
	"unsafe"
)

func same[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestScalars(t *testing.T) {
	same(t, narrow(-1, 255, -300, 65535, true), 65490)
	same(t, is_odd(3), true)
	same(t, root(6.25), 2.5)
	same(t, ratio(-5+10i, 1+2i), 3+4i)
	same(t, range_(1, 4), 1<<62)
	same(t, many(1, 2, 3, 4, 5, 6, -7, 0.25, 1, 2, 3, 4, 5, 6, 7, 9), -646.25)
	for key, want := range []int32{10, 5, 30, 9, 50, 60, -1} {
		same(t, classify(int32(key)), want)
	}
}

func TestData(t *testing.T) {
	same(t, string(unsafe.Slice(name(2), 4)), "two\x00")
	same(t, square(4), -16)
	before := accumulate(0)
	same(t, accumulate(5), before+5)
}

func TestStructures(t *testing.T) {
	same(t, mirror(point{x: 1, y: 2, tag: 3}), point{x: 2, y: 1, tag: -3})
	same(t, length(&node{next: &node{value: 2}, value: 3}), 5)
	same(t, doubled(block{[40]int64{0: 1, 38: 4, 39: 9}}), block{[40]int64{0: 2, 38: 8}})
}

func TestOverlappingCopies(t *testing.T) {
	for _, move := range [][2]int{{0, 3}, {3, 0}} {
		got, want := []byte("abcdefghijklmnopqrstuvwxyz"), []byte("abcdefghijklmnopqrstuvwxyz")
		slide(unsafe.Pointer(&got[move[0]]), unsafe.Pointer(&got[move[1]]), 21)
		copy(want[move[0]:], want[move[1]:][:21])
		same(t, string(got), string(want))
	}
}

func TestFreshGoroutines(t *testing.T) {
	for round := 0; round < 20; round++ {
		var group sync.WaitGroup
		for seed := uint32(0); seed < 100; seed++ {
			group.Add(1)
			go func(seed uint32) {
				defer group.Done()
				same(t, deep(seed), 20000*uint64(seed)+20000*19999/2)
			}(seed)
		}
		runtime.GC()
		group.Wait()
	}
}

func TestFaultIsAPanic(t *testing.T) {
	defer func() { same(t, recover() != nil, true) }()
	slide(nil, unsafe.Pointer(t), 1)
}
