package motion

// CampaignMap is both legs for the parties on a campaign map, which are many and mostly hold their course.
var CampaignMap = Leg{toleranceM: 0.05, farLeniency: 1, refreshMs: 5000}

// Rationed is a Sender that spends at most so many bytes on each Rank, whatever its connection allows.
type Rationed struct {
	*Sender
	BytesPerRank int
	left         int
}

// Wanted is the Sender's, within the ration.
func (r *Rationed) Wanted() int { return min(r.Sender.Wanted(), r.BytesPerRank) }

// Allow is the Sender's, within the ration.
func (r *Rationed) Allow(bytes int) {
	r.left = min(bytes, r.BytesPerRank)
	r.Sender.Allow(r.left)
}

// Fill holds to the ration also where the Sender has guessed its costs too low.
func (r *Rationed) Fill(packet uint64, room []byte) int {
	if r.left <= frameHeaderBytes {
		return 0
	}
	size := r.Sender.Fill(packet, room[:min(len(room), r.left)])
	r.left -= size
	return size
}
