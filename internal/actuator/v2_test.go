package actuator

import (
	"os"
	"path/filepath"
	"testing"
)

func TestSwapMayNotEscapeAMemoryLimit(t *testing.T) {
	const header, device = "Filename Type Size Used Priority\n", "/dev/vdb partition 1024 0 -2\n"
	for _, c := range []struct {
		limit, devices string
		escapes        bool
	}{{"0\n", header + device, false}, {"max\n", header, true}, {"", header, false}, {"", header + device, true}} {
		dir := t.TempDir()
		for name, text := range map[string]string{v2SwapLimit: c.limit, "swaps": c.devices} {
			if text != "" && os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600) != nil {
				t.Fatal("could not write", name)
			}
		}
		if err := checkSwap(dir, filepath.Join(dir, "swaps")); (err != nil) != c.escapes {
			t.Errorf("%+v: %v", c, err)
		}
	}
}
