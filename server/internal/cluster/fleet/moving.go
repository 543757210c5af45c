package fleet

import (
	"context"
	"net"
	"net/netip"
	"time"

	"github.com/battlesync/battlesync/internal/keys"
	"github.com/battlesync/battlesync/internal/store"
	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/lobby"
	"github.com/battlesync/battlesync/server/internal/scene"
)

// probePatience is how long a node that is silent in NATS has to answer on its players' port.
const probePatience = time.Second

// moving is what a remote needs to pass from one node to another.
type moving struct {
	// isStale means that the scene may have gone on without its records, so they cannot be resumed from.
	isStale bool
	// isCutOff means that its node serves players, and cannot reach NATS.
	isCutOff, isProbing bool
	// reservedOn has room for it, while its draining node is told to suspend it.
	reservedOn string
	// giveUpAt is set while it has left one node and has no other.
	giveUpAt time.Time
	// abandoned is set while the result that stands in for a lost one is being saved.
	abandoned bool
}

// followSilence moves a scene that has not been heard of, unless its node still answers. There the players fight on, and a copy would be a second history.
func (r *remote) followSilence() {
	f, node, join := r.fleet, r.node, r.listing.Join
	if f.roster.Has(node) {
		r.move()
		return
	}
	if r.isProbing {
		return
	}
	r.isProbing = true
	f.workers.Go(func() {
		answers := f.answers(join)
		_ = f.call(func() {
			r.isProbing = false
			switch {
			case r.isOver() || !r.assigned || r.node != node || !f.hearing() || !f.roster.Lost(r.heardAt):
			case !answers:
				r.move()
			case !r.isCutOff:
				r.isCutOff, r.isStale = true, true
				r.warn().Msg("a battle node has lost NATS; its scene goes on there")
				r.advance()
			}
		})
	})
}

func (f *Fleet) answers(join string) bool {
	ctx, cancel := context.WithTimeout(context.Background(), probePatience)
	defer cancel()
	node, err := keys.ParseJoinString(join)
	if err != nil {
		return false
	}
	ips, err := net.DefaultResolver.LookupNetIP(ctx, "ip", node.Host)
	return err == nil && f.lobby.Stats.Endpoint.Answers(ctx, netip.AddrPortFrom(ips[0].Unmap(), node.Port), node.Fingerprint)
}

// handOver has a draining node suspend the scene, if another has room for it.
func (r *remote) handOver() {
	if r.reservedOn != "" || r.isStale || !r.report.Durable {
		return
	}
	if next, _ := r.fleet.roster.Choose(nil); next != nil {
		next.Assign(r.listing.Key)
		r.reservedOn = next.ID
		r.version++
		r.advance()
	}
}

// move takes the scene from its node, and looks for another to resume it.
func (r *remote) move() {
	f := r.fleet
	if r.isStale || r.abandoned {
		r.abandon()
		return
	}
	f.lobby.Stats.Log.Info().Uint32("battle", uint32(r.listing.ID)).Str("node", r.node).Msg("scene has left its node, and is being moved")
	r.release()
	r.assigned, r.tried, r.takenSeats, r.paused, r.listing.Resumes = false, nil, nil, false, true
	r.moving = moving{isProbing: r.isProbing, giveUpAt: time.Now().Add(f.lobby.Scenes.Grace)}
	r.version++
	f.lobby.Place(r.listing, lobby.Placement{Epoch: r.listing.Epoch, HasRecords: r.listing.HasRecords})
	r.advance()
}

// release stops counting the scene toward any node.
func (r *remote) release() {
	r.fleet.roster.Remove(r.node, r.listing.Key)
	r.fleet.roster.Remove(r.reservedOn, r.listing.Key)
}

// Greet is for a player who may still be at a node that has lost the scene.
func (r *remote) Greet(player wire.ClientID) {
	if r.assigned && r.listing.Resumes {
		r.fleet.lobby.SendMoved(player, r.listing)
	}
}

// abandon ends a scene that cannot go on. A battle is aborted where its records end.
func (r *remote) abandon() {
	if r.abandoned {
		return
	}
	r.abandoned = true
	r.warn().Msg("scene lost with its node; a battle is recorded as aborted")
	f, plan, epoch := r.fleet, r.plan, r.listing.Epoch+1
	f.workers.Go(func() {
		records := f.link.Records(plan.Key, f.id, epoch)
		var result *wire.Result
		if plan.Place == nil {
			result = f.keepRemains(scene.Salvage(records), plan)
		}
		records.Close(result == nil || !result.Unsaved)
		_ = f.call(func() {
			if !r.isOver() { // the true result may have come meanwhile
				r.end(result)
			}
		})
	})
}

// keepRemains takes nil if the records have yielded nothing. It returns the result that stands.
func (f *Fleet) keepRemains(remains *scene.Remains, plan *scene.Plan) *wire.Result {
	if remains == nil {
		remains = plan.Unrecorded()
	}
	f.resultsMu.Lock()
	defer f.resultsMu.Unlock()
	if stored, _ := f.disk.FindResult(plan.Key); stored != nil { // failing that, it is taken to have none
		return scene.ToldResult(stored)
	}
	remains.Result.Unsaved = <-f.disk.Writer.Save(plan.StoredResult(time.Now(), remains.Result, remains.PlayerIDs).Because(store.CauseNodeLost)) != nil
	return remains.Result
}
