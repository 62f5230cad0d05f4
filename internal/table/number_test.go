package table

import (
	"os"
	"path/filepath"
	"testing"
)

func TestADomainsLimitHasTheUnitOfThePlainOne(t *testing.T) {
	path := filepath.Join(t.TempDir(), "domains.csv")
	if err := os.WriteFile(path, []byte("db.cpu,db.memory,server.memory,io_read,tpmC\n250m,1GiB,1KiB,8M,5\n500m,2GiB,2KiB,4M,6\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	data, err := ReadFile(path, ReadOptions{})
	if err != nil || data.Samples[0].Config.String() != "db.cpu=0.25 db.memory=1024 io_read=8 server.memory=1024" {
		t.Errorf("%+v, %v", data, err)
	}
}
