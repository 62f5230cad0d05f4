package tpcc

import "strings"

// lookup is how a transaction names its customer.
type lookup string

const (
	byNumber lookup = "by_number"
	byName   lookup = "by_name"
)

// findCustomer sets @customer from the parameter :c, in district :cd of
// warehouse :cw. By name, :c is the number that spells the last name, and the
// customer is the middle one by first name (clause 2.5.2.2).
func findCustomer(by lookup) string {
	if by == byNumber {
		return "SET @customer = :c"
	}
	syllables := "'" + strings.Join(syllables[:], "','") + "'"
	return `SELECT CAST(SUBSTRING_INDEX(SUBSTRING_INDEX(GROUP_CONCAT(c_id ORDER BY c_first), ',', (COUNT(*) + 1) DIV 2), ',', -1) AS SIGNED)
		INTO @customer FROM customer WHERE c_w_id = :cw AND c_d_id = :cd AND c_last = CONVERT(CONCAT(
		ELT(:c DIV 100 + 1, ` + syllables + `), ELT(:c DIV 10 MOD 10 + 1, ` + syllables + `), ELT(:c MOD 10 + 1, ` + syllables + `)) USING ascii)`
}

// someCustomer draws a last name 60% of the time, and otherwise a number.
func (in *inputs) someCustomer() (lookup, int) {
	if in.percent(60) {
		return byName, in.nonUniform(255, lastNameAtRun, 0, 999)
	}
	return byNumber, in.customer()
}
