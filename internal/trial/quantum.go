package trial

import (
	"fmt"
	"math"
	"time"

	"harness/internal/actuator"
	"harness/internal/dataset"
	"harness/internal/record"
)

// fewestTurns is how many a run needs before it matters little where in a round it began.
const fewestTurns = 8

func (a *tracedActuator) turns() actuator.Turns { return a.last.Turns.Since(a.first.Turns) }

// missedTurns is the fault of a run whose turns at the disk were not as long as its quantum, or whose IO went on between them.
func missedTurns(quantum time.Duration, turns actuator.Turns) error {
	if turns.Count < fewestTurns {
		return nil
	}
	mean := turns.Open / time.Duration(turns.Count)
	if math.Abs(float64(mean-quantum)) > overshoot*float64(quantum) {
		return record.Invalidate(fmt.Sprintf("the %s limit did not hold: its turns lasted %v on average; leave the daemon more CPU, or use a longer quantum",
			dataset.DiskQuantum, mean.Round(100*time.Microsecond)))
	}
	// The kernel counts an operation when it is queued, so a full queue may be counted in each hold.
	inTurn, held := float64(turns.OpenOps)/mean.Seconds(), float64(turns.HeldOps)/(actuator.DiskRound-quantum).Seconds()
	if turns.HeldOps > queuedOps*turns.Count && held > inTurn/2 {
		return record.Invalidate(fmt.Sprintf("the %s limit did not hold: the host counted %d operations between its turns, and %d in them",
			dataset.DiskQuantum, turns.HeldOps, turns.OpenOps))
	}
	return nil
}

// tooFewTurns warns of a run that the quantum slowed by chance.
func tooFewTurns(quantum time.Duration, turns actuator.Turns) []record.Warning {
	if quantum == 0 || quantum == actuator.DiskRound || turns.Count >= fewestTurns {
		return nil
	}
	return []record.Warning{{Kind: record.Brief, Message: fmt.Sprintf("the run was too short for the %s limit to bind: it had %d turns", dataset.DiskQuantum, turns.Count)}}
}

// awaitsTurns says whether a run had IO waiting at nearly every turn.
func awaitsTurns(turns actuator.Turns) bool {
	return turns.Count > 0 && float64(turns.Awaited) > binding*float64(turns.Count)
}
