package table

import (
	"strings"
	"testing"

	"harness/internal/dataset"
)

func TestTablesThatAreSpelledDifferentlyAlign(t *testing.T) {
	space := read(t, "cpu,sync,fs,block,y\n0.25,on,ext4,4K,1\n0.5,off,xfs,auto,1\n", ReadOptions{Metric: "y"}).Dataset
	align := func(text string) (dataset.Dataset, error) {
		return dataset.Align(read(t, text, ReadOptions{Metric: "y"}).Dataset, space.Params, space.Configs())
	}
	got, err := align("host,FS,CPU,Sync,block,y\nold,EXT4,25%,1,4096,7\nold,xfs,1,0,512,8\n")
	if want := "block=4K cpu=0.25 fs=ext4 sync=true: 7 | block=512 cpu=1 fs=xfs sync=false: 8"; err != nil || show(got) != want {
		t.Errorf("got %s, %v", show(got), err)
	}
	for text, want := range map[string]string{
		"cpu,sync,fs,block,y\n25,1,ext4,4K,7\n50,0,xfs,4K,8\n":            `"cpu" is "25", "50" there, and "0.25", "0.5"`,
		"cpu,fs,block,y\n0.25,ext4,4K,7\n":                                `no parameter "sync"`,
		"cpu,sync,fs,block,io,y\n0.25,1,ext4,4K,1,7\n0.25,1,xfs,4K,2,8\n": `varies "io"`,
	} {
		if _, err := align(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
