package auto

import "math"

// sharedDoubt is the share of a demand's doubt that is common to a region.
const sharedDoubt = 0.6

// utilisation is the surface that the demands give: throughput is near the least that the limits allow.
type utilisation struct {
	// demands is nil in any other hypothesis.
	*demands
	// sharpness is as in ceilings.
	sharpness float64
	// spare is the logarithm of how much more CPU a run could use, with no limits, than the busiest sample did.
	spare float64
}

func (p *prior) decodeUtilisation(u coordinates) utilisation {
	return utilisation{demands: p.demands, sharpness: utilisationSharpness * u.logNormal(atSharpness), spare: max(u.normal(atBendSize), 0)}
}

// placeByUtilisation has a regime for each limit, and one more for the host's CPU.
func (h *hypothesis) placeByUtilisation(s *placedPoint) {
	law := h.utilisation
	highest := math.Inf(-1)
	for _, m := range law.meters {
		demand := m.demands[s.point].mean
		s.regime = append(s.regime, demand-m.limits[s.point])
		if m.isCPU {
			s.regime = append(s.regime, demand-m.busiest-law.spare)
		}
	}
	for _, time := range s.regime {
		highest = max(highest, time)
	}
	var sum float64
	for i, time := range s.regime {
		s.regime[i] = math.Exp(law.sharpness * (time - highest))
		sum += s.regime[i]
	}
	s.mean = -law.sign * (highest + math.Log(sum)/law.sharpness)
	s.value = s.mean / h.spread

	var deviation, noise float64
	weights := s.regime
	for _, m := range law.meters {
		share := weights[0] / sum
		if weights = weights[1:]; m.isCPU {
			share, weights = share+weights[0]/sum, weights[1:]
		}
		// A small cache raises every demand, so their errors add up.
		deviation += share * math.Sqrt(m.demands[s.point].variance)
		s.hindsight += share * m.hindsight
		noise += square(share) * m.demands[s.point].noise
	}
	// A run that finds the work dearer is slower by as much.
	s.noise += noise
	if s.region = law.regions[s.point]; s.region != noRegion {
		s.shared = math.Sqrt(sharedDoubt) * deviation
	}
	s.nugget += square(deviation) - square(s.shared)
	for i, weight := range s.regime {
		s.features = append(s.features, 2*h.steep*weight/sum)
		s.regime[i] = 2 * h.regimeRate * weight / sum
	}
	s.features = append(s.features, h.slope*(s.value-law.sign*law.typical/h.spread))
}
