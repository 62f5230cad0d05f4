package sampling

import (
	"encoding/json"
	"testing"

	"harness/internal/dataset"
)

func TestTheAPIHasAPackingsDirectionAsAVerb(t *testing.T) {
	for direction, verb := range map[dataset.Direction]string{dataset.Higher: "maximize", dataset.Lower: "minimize"} {
		text, err := json.Marshal(&PackingGoal{Tenants: 2, Direction: direction})
		if err != nil || string(text) != `{"tenants":2,"capacity":null,"direction":"`+verb+`"}` {
			t.Errorf("%s: got %s, %v", direction, text, err)
		}
		var back PackingGoal
		if err := json.Unmarshal(text, &back); err != nil || back.Tenants != 2 || back.Direction != direction {
			t.Errorf("%s read back as %+v, %v", text, back, err)
		}
	}
}
