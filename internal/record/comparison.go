package record

import "fmt"

// Verdict is what a comparison says of its second side.
type Verdict string

const (
	// Better and Worse mean that the change is sure, and is likely to be above the threshold.
	Better Verdict = "better"
	Worse  Verdict = "worse"
	// Same means that any change is sure to be within the threshold.
	Same    Verdict = "same"
	Unclear Verdict = "unclear"
)

// Contrast is one side's value over another's.
type Contrast struct {
	Ratio float64 `json:"ratio"`
	// Low and High are the 95% interval. They are nil where too little is known of the noise.
	Low     *float64 `json:"low"`
	High    *float64 `json:"high"`
	Verdict Verdict  `json:"verdict" enum:"better,worse,same,unclear"`
}

// Interval is a few words, which say so if there is none.
func (c Contrast) Interval() string {
	if c.Low == nil {
		return "no interval"
	}
	return fmt.Sprintf("%.4g to %.4g", *c.Low, *c.High)
}

// Finding is how one dataset, or one level of a parameter, stands to another.
type Finding struct {
	A      string `json:"a"`
	B      string `json:"b"`
	Metric string `json:"metric"`
	Contrast
	// Pairs is set where the two sides were measured in pairs, and counts those of each configuration.
	Pairs int `json:"pairs,omitempty"`
}

func (f Finding) String() string {
	return fmt.Sprintf("%s: %s has %.4g times the %s of %s (%s)", f.Verdict, f.B, f.Ratio, f.Metric, f.A, f.Interval())
}
