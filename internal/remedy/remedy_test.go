package remedy

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"harness/internal/cause"
)

func TestTheRemedyFollowsAWrappedCause(t *testing.T) {
	err := fmt.Errorf("old.csv: %w", cause.New(cause.NoColumn, "there is no column %q", "io").About("io"))
	const want = `old.csv: there is no column "io"; if it has another name here, use --rename OLD=io`
	if got := Add(err); got.Error() != want || !errors.Is(got, err) {
		t.Errorf("got %v", got)
	}
	if got := Texts([]error{errors.New("measure more")}); !slices.Equal(got, []string{"measure more"}) || Add(nil) != nil {
		t.Errorf("a warning with a remedy of its own became %q", got)
	}
}
