package roam

import (
	"math"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/netcode/motion"
)

const nearM = 30

// watch measures the bot's picture of others' soldiers against the truth. A spectator looks at the origin.
func (st *seat) watch(now time.Time) {
	viewTime := st.game.ViewTime(now)
	if len(st.seats) == 1 || viewTime.Before(st.assembledAt) {
		return
	}
	st.observe(DisplayDelayMs, now.Sub(viewTime).Seconds()*1000)
	var focus client.Vec3
	if st.party != nil {
		focus = st.hero().poseAt(now).Position
	}
	for man, index := range st.indices {
		shown, alive := st.game.Sample(index, viewTime)
		if !alive || man.party.owner == st || !man.stands() {
			continue
		}
		silentUntil, lastHeard := now, st.heardAt[man]
		if shown.Heard.After(lastHeard) {
			silentUntil, st.heardAt[man] = shown.Heard, shown.Heard
		}
		if lastHeard.Before(st.assembledAt) {
			lastHeard = st.assembledAt
		}
		st.observe(UpdateGapMs, silentUntil.Sub(lastHeard).Seconds()*1000)

		actual := man.poseAt(viewTime)
		errorM := shown.Position.Distance(actual.Position)
		if focus.Distance(actual.Position) > nearM {
			st.observe(FarErrorM, errorM)
			continue
		}
		st.observe(NearErrorM, errorM)
		st.observe(NearYawErrorDeg, math.Abs(motion.WrapAngle(shown.Yaw-actual.Yaw))*180/math.Pi)
	}
}
