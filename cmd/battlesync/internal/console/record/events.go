package record

import (
	"context"
	"errors"

	"github.com/battlesync/battlesync/client"
)

// The events that the console makes itself.
const (
	Connected     = "connected"
	SceneOpened   = "scene_opened"
	Arrived       = "arrived"
	ObjectArrived = "object_arrived"
	FileStarted   = "file_started"
	FileProgress  = "file_progress"
	FileEnded     = "file_ended"
)

// EventNames lists every event that can be printed.
var EventNames = []string{
	Connected, "disconnected", "interrupted", "reconnected", "lobby_changed", "entry_changed", "encounter_changed", "encounter_ended",
	"approached", "terms_changed", "traded", "challenged", "challenge_ended", "loot_dropped", "loot_taken", "loot_won", "awarded",
	"received", "undelivered", "missed",
	SceneOpened, "scene_closed", "battle_ended", "stage_changed", "member_changed", "party_changed", "data_changed", "command_received",
	"item_dropped", "picked_up", "object_changed", ObjectArrived, "time_scale_changed", "caught_up",
	Arrived, "fielded", "spawned", "visuals_arrived", "acted", "hurt", "removed", "corrected", "refused", "acquired", "relinquished",
	"mounted", "stance_changed", "equipped",
	"mustered", "troops_offered", "troop_offer_ended", "unspawned",
	"summoned", "result_arrived", "map_full", "file_offered", "file_offer_ended", FileStarted, FileProgress, FileEnded,
}

// Event names and describes one of the client's events. The name is empty for one that it does not know.
func Event(event client.Event) (name string, fields Fields) {
	for _, describe := range []func(client.Event) (string, Fields){lobbyEvent, sceneEvent, agentEvent} {
		name, fields = describe(event)
		if name != "" {
			break
		}
	}
	return name, fields
}

func lobbyEvent(event client.Event) (string, Fields) {
	switch e := event.(type) {
	case client.Disconnected:
		return "disconnected", failure(e.Err)
	case client.Interrupted:
		return "interrupted", nil
	case client.Reconnected:
		return "reconnected", Of("new_game", e.NewGame)
	case client.LobbyChanged:
		return "lobby_changed", Lobby(e.Lobby)
	case client.EntryChanged:
		return "entry_changed", Entry(e.Entry).With("new", e.New)
	case client.EncounterChanged:
		return "encounter_changed", Encounter(e.Encounter)
	case client.EncounterEnded:
		return "encounter_ended", Of("encounter", e.ID, "reason", e.Reason, "battle", Optional(e.Battle))
	case client.Approached:
		return "approached", Dialog(e.Dialog)
	case client.TermsChanged:
		return "terms_changed", Of("offer", e.Offer, "by", e.By, "give", e.Give, "get", e.Get, "you_accepted", e.YouAccepted, "they_accepted", e.TheyAccepted)
	case client.Traded:
		return "traded", Of("serial", e.Serial, "lobby", e.Lobby, "player_id", e.With, "gave", e.Gave, "got", e.Got)
	case client.Challenged:
		return "challenged", Of("by", e.By, "name", e.Name, "location", e.Location)
	case client.Summoned:
		return "summoned", Of("battle", e.Battle, "side", e.Side, "location", e.Location)
	case client.ChallengeEnded:
		return "challenge_ended", Of("by", e.By)
	case client.LootDropped:
		return "loot_dropped", Loot(e.Loot)
	case client.LootTaken:
		return "loot_taken", Of("loot", e.ID, "winner", Optional(e.By))
	case client.LootWon:
		return "loot_won", Loot(e.Loot).With("serial", e.Serial, "lobby", e.Lobby)
	case client.Awarded:
		return "awarded", Of("from", e.From, "to", e.To, "award", e.Name, "note", e.Note)
	case client.Received:
		return "received", Of("channel", e.Channel, "from", e.From, "to", e.To, "payload", e.Payload, "agents", e.Agents, "unreliable", e.Unreliable)
	case client.Undelivered:
		return "undelivered", Of("channel", e.Channel, "player", Optional(e.Player), "reason", e.Reason, "tag", e.Tag)
	case client.ResultArrived:
		return "result_arrived", Of("serial", e.Serial, "lobby", e.Lobby, "result", Result(e.Result))
	case client.FileOffered:
		return "file_offered", fileOffer(e.FileOffer)
	case client.FileOfferEnded:
		return "file_offer_ended", fileOffer(e.FileOffer).With("reason", e.Reason)
	case client.MapFull:
		return "map_full", nil
	case client.Missed:
		return "missed", Of("count", e.Count)
	}
	return "", nil
}

func sceneEvent(event client.Event) (string, Fields) {
	switch e := event.(type) {
	case client.Ended:
		if e.Err != nil {
			return "scene_closed", failure(e.Err)
		}
		return "battle_ended", Result(e.Result)
	case client.StageChanged:
		return "stage_changed", Stage(e.Stage)
	case client.MemberChanged:
		return "member_changed", Member(e.Member)
	case client.PartyChanged:
		return "party_changed", Party(e.Party)
	case client.DataChanged:
		return "data_changed", Of("category", e.Category, "set", Pairs(e.Set), "removed", e.Removed)
	case client.CommandReceived:
		return "command_received", Of("text", e.Line)
	case client.ItemDropped:
		return "item_dropped", Drop(e.Drop).With("agent", When(e.FromAgent, e.Agent), "slot", When(e.FromAgent, e.Slot))
	case client.PickedUp:
		won := e.Winner != 0
		return "picked_up", Drop(e.Drop).With("winner", Optional(e.Winner), "ours", e.Ours, "agent", When(won, e.Agent), "slot", When(won, e.Slot))
	case client.ObjectChanged:
		return "object_changed", Object(e.Object).With("gone", e.Removed, "moved", e.Moved)
	case client.TimeScaleChanged:
		return "time_scale_changed", TimeScale(e.TimeScale)
	case client.Mustered:
		reserve := func(r client.Reserve) Fields { return Of("troop", r.Troop, "count", r.Count, "first_tag", r.FirstTag) }
		return "mustered", Of("party", e.Party, "muster", e.Muster, "troops", Each(e.Troops, reserve))
	case client.TroopsOffered:
		return "troops_offered", Of("offer", e.Offer, "from", e.From, "agents", e.Agents)
	case client.TroopOfferEnded:
		return "troop_offer_ended", Of("offer", e.Offer, "from", e.From)
	case client.Unspawned:
		return "unspawned", Of("by", e.By, "name", e.Name, "troop", e.Troop, "count", e.Count, "withdrawn", e.Withdrawn)
	case client.CaughtUp:
		return "caught_up", Of("changed", e.Changed, "actions_shed", e.ActionsShed, "hits_merged", e.HitsMerged)
	}
	return "", nil
}

func agentEvent(event client.Event) (string, Fields) {
	switch e := event.(type) {
	case client.Fielded:
		hole := func(h client.Hole) Fields {
			return Of("position", h.Position, "reason", h.Reason, "value", h.Value, "limit", h.Limit)
		}
		return "fielded", Of("wave", e.Wave, "party", Optional(e.Party), "first", e.First, "reason", Optional(e.Reason), "holes", Each(e.Holes, hole))
	case client.Spawned:
		return "spawned", Agent(e.Agent, e.Pose.Position)
	case client.VisualsArrived:
		return "visuals_arrived", Of("agent", e.Agent, "visuals", e.Visuals)
	case client.Acted:
		return "acted", acted(e)
	case client.Hurt:
		return "hurt", hurt(e)
	case client.Removed:
		return "removed", removed(e)
	case client.Corrected:
		return "corrected", Of("agent", e.Agent, "at", Position(e.To.Position), "reason", e.Reason, "value", e.Value, "limit", e.Limit)
	case client.Refused:
		return "refused", Of("subject", e.Subject, "agent", e.Agent, "drop", Optional(e.Drop), "object", Optional(e.Object),
			"reason", e.Reason, "value", e.Value, "limit", e.Limit, "observed", e.Observed, "slot", When(e.Subject == client.OfEquip, e.Slot))
	case client.Acquired:
		return "acquired", Of("agent", e.Agent, "at", Position(e.Pose.Position))
	case client.Relinquished:
		return "relinquished", Of("agent", e.Agent)
	case client.Mounted:
		return "mounted", Of("rider", e.Rider, "horse", e.Horse, "on", e.On, "thrown", e.Thrown)
	case client.Equipped:
		return "equipped", Of("agent", e.Agent, "slot", e.Slot, "weapon", optionalWeapon(e.Weapon))
	case client.StanceChanged:
		s := e.Stance
		return "stance_changed", Of("agent", e.Agent, "main_hand", When(s.MainHand > 0, s.MainHand-1), "off_hand", When(s.OffHand > 0, s.OffHand-1),
			"animations", []int32{s.Channels[0].Animation, s.Channels[1].Animation})
	}
	return "", nil
}

func failure(err error) Fields {
	reason, detail := Reason(err)
	return Of("reason", reason, "detail", detail)
}

// Reason gives any error a code, and a sentence for a person.
func Reason(err error) (reason, detail string) {
	if refusal, ok := errors.AsType[*client.RefusedError](err); ok {
		return string(refusal.Reason), refusal.Detail
	}
	switch {
	case errors.Is(err, context.Canceled):
		return "cancelled", "it was taken back"
	case errors.Is(err, context.DeadlineExceeded):
		return "timed_out", "the server did not answer"
	case errors.Is(err, client.ErrClosed):
		return "left", "you have left"
	case errors.Is(err, client.ErrTimeout):
		reason = "timed_out"
	case errors.Is(err, client.ErrInterrupted):
		reason = "interrupted"
	case errors.Is(err, client.ErrNewGame):
		reason = "new_game"
	case errors.Is(err, client.ErrWrongServer):
		reason = "wrong_server"
	case errors.Is(err, client.ErrNotOwned):
		reason = "not_owner"
	default:
		reason = "failed"
	}
	return reason, err.Error()
}
