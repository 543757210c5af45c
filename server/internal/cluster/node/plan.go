package node

import (
	"regexp"

	"github.com/battlesync/battlesync/server/internal/cluster/bus"
	"github.com/battlesync/battlesync/server/internal/scene"
)

// keyForm matches a scene's key, which also goes into a file's name.
var keyForm = regexp.MustCompile(`^[A-Z2-7]{1,64}$`)

// hosted is a scene, and whose it is.
type hosted struct {
	*scene.Scene
	owner  string
	epoch  int
	latest *bus.Plan
	// confirmed means that the lobby has chosen this node. Otherwise it may have given up waiting, and chosen another.
	confirmed bool
	// decided means that it has its result. The lobby may hear of that, and fill its room, before it has closed.
	decided bool
}

func (n *Node) takePlan(plan *bus.Plan) bus.Verdict {
	n.mu.Lock()
	defer n.mu.Unlock()
	h := n.hosted[plan.Key]
	switch {
	case h == nil:
		if why := n.whyRefuse(plan); why != "" {
			return bus.Verdict{Refusal: why}
		}
		n.hosted[plan.Key] = &hosted{Scene: n.Runner.Start(&plan.Plan, plan.Settings, n), owner: plan.Owner, epoch: plan.Epoch, latest: plan}
	case plan.Epoch != h.epoch:
		return bus.Verdict{Refusal: "it still has the scene from an earlier time"}
	case plan.Run != h.latest.Run || plan.Version > h.latest.Version:
		h.latest, h.confirmed = plan, h.confirmed || plan.Settings == nil
		h.Follow(&plan.Plan)
	}
	return bus.Verdict{}
}

// whyRefuse is empty if the node takes a new scene.
func (n *Node) whyRefuse(plan *bus.Plan) string {
	switch noBattle := n.Runner.Storage.WhyNoBattle(); {
	case plan.Settings == nil:
		return "it has no such scene"
	case n.draining:
		return "it is draining"
	case n.Runner.MaxScenes > 0 && n.undecidedScenes() >= n.Runner.MaxScenes:
		return "it is full"
	case plan.Place == nil && noBattle != "":
		return noBattle
	case !keyForm.MatchString(plan.Key):
		return "the scene's key is malformed"
	}
	if err := plan.Settings.Check(); err != nil {
		return err.Error()
	}
	return ""
}

// undecidedScenes needs the mutex held.
func (n *Node) undecidedScenes() (count int) {
	for _, h := range n.hosted {
		if !h.decided {
			count++
		}
	}
	return count
}
