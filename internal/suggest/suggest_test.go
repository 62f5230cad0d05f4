package suggest

import "testing"

func TestNearest(t *testing.T) {
	choices := []string{"measure", "space"}
	for typed, want := range map[string]string{
		"mesure": `did you mean "measure"?`, "SPACE": `did you mean "space"?`, "workload": "use one of measure, space",
	} {
		if got := Nearest(typed, choices); got != want {
			t.Errorf("%s: got %s, want %s", typed, got, want)
		}
	}
	if got := Nearest("cpu", nil); got != "there is none to choose from" {
		t.Errorf("with no choices: got %s", got)
	}
}

func TestGuess(t *testing.T) {
	choices := []string{"io", "cpu", "buffer_pool"}
	for typed, want := range map[string]string{"cpu_quota": "cpu", "buf": "buffer_pool", "BufferPool": "buffer_pool"} {
		if got := Guess(typed, choices); got != want {
			t.Errorf("%s: got %s, want %s", typed, got, want)
		}
	}
}
