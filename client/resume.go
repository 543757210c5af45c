package client

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/stance"
	"github.com/battlesync/battlesync/netcode/wire"
)

// A battle waits rejoinPause after a try that has failed, and looks every lobbyPoll whether the lobby's link is back.
const rejoinPause, lobbyPoll = 200 * time.Millisecond, 10 * time.Millisecond

// standing is what the game has asked for that must hold across a break. Saying any of it twice does no harm.
type standing struct {
	ready       bool
	retreats    []wire.Retreat
	withdrawals map[Index]bool // whether routed
	ignored     wire.Topics
	focus       *wire.Focus
	camera      *Vec3 // the last that was sent
	// unsaid is what the present state has shown that the server lacks.
	unsaid []wire.Message
	// enteredBefore means that the server has a roster of this player's.
	enteredBefore bool
	// isRostered means that it has said so.
	isRostered bool
}

// HasEntered reports whether the player has an army in the battle already, as after Rejoin.
func (b *Battle) HasEntered() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.entered || b.enteredBefore
}

// Resume takes the place of Enter for a restarted game. All agents then come as Spawned
// events, under the indices that they had, and the player's survivors as Acquired too.
func (b *Battle) Resume() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.entered || !b.enteredBefore && !b.ended {
		return errors.New("there is nothing to resume; see HasEntered")
	}
	b.entered = true
	b.askToResume()
	return nil
}

// takeSeat dials the scene of a Ticket, or ends the battle with an Outcome.
func (b *Battle) takeSeat(ctx context.Context, reply wire.Message) error {
	if outcome, over := reply.(*wire.Outcome); over {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.ticket = outcome.Ticket
		b.end(Ended{Result: outcome.Result})
		return nil
	}
	ticket, ok := reply.(*wire.Ticket)
	if !ok {
		return errWrongReply
	}
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	b.mu.Lock()
	b.ticket, b.stopDialling = *ticket, cancel
	var nextModMessage int64
	if b.conn != nil {
		nextModMessage = b.modMessages + 1
	}
	b.mu.Unlock()
	conn, answer, err := b.client.dialScene(ctx, ticket.Server, func(*netcode.Conn) ([]byte, error) {
		hello := &wire.Hello{OldestVersion: wire.OldestVersion, Version: wire.Version, Ticket: ticket.Token, NextModMessage: nextModMessage}
		if !b.client.options.OlderCommands {
			hello.Capabilities = []string{wire.BattleDataCapability}
		}
		return wire.Marshal(hello)
	})
	if err != nil {
		return explain(err)
	}
	admitted, err := expectReply[*wire.Admitted](conn, answer)
	if err != nil {
		return err
	}
	if admitted.TickRateHz == 0 {
		conn.Abandon()
		return errWrongReply
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.isRostered && !admitted.Entered {
		conn.Abandon()
		return errRosterLost
	}
	conn.ExpectReset(admitted.ResetToken)
	b.attach(conn)
	b.onAdmitted(admitted)
	return nil
}

func (b *Battle) onAdmitted(admitted *wire.Admitted) {
	b.clock, b.enteredBefore, b.modMessages = newSceneClock(b.conn, admitted), admitted.Entered, admitted.ModMessages
	b.isRostered = admitted.Entered
	b.table, b.sampledTick, b.foci = motion.Table{}, motion.Tick(admitted.Tick), nil
	b.gameFrames.release()
	leg := motion.Upload
	if admitted.BudgetKbps == 0 {
		leg = motion.FullRate
	}
	b.sender = motion.NewSender(&b.table, int(admitted.TickRateHz), leg)
	b.conn.SetTick(b.clock.span(1))
	b.conn.SetBudget(int(admitted.BudgetKbps))
	if bytesPerS := int(admitted.BudgetKbps) * 1000 / 8; bytesPerS > 0 {
		b.modOutbox.bytesPerS = min(bytesPerS/2, modBytesPerS)
	}
	b.openStances()
	b.conn.SetStateStream(&stance.Streams{Movement: b.sender, Stances: b.stanceSender})
	b.resubscribe()
	if b.ignored&wire.TopicData == 0 {
		b.replaceData(admitted.Data)
	}
	switch {
	case !admitted.Entered:
		b.unconfirmed.members = maps.Clone(b.members) // no Resumed will come
		b.goLive(0)
	case b.entered:
		b.askToResume()
	}
}

func (b *Battle) askToResume() {
	request := &wire.Resume{NextWave: uint32(b.nextWave)}
	for tag, wave := range b.waves {
		if !wave.answered {
			request.NextWave = min(request.NextWave, uint32(tag))
		}
	}
	if b.nextWave == 0 { // a restarted game awaits no answers
		request.NextWave = 1<<32 - 1
	}
	for _, index := range slices.Sorted(maps.Keys(b.agents)) {
		if a := b.agents[index]; a.announced && len(request.Known) < wire.MaxAgents {
			request.Known = append(request.Known, index)
			if a.Visuals != nil {
				request.Dressed = append(request.Dressed, index)
			}
		}
	}
	b.nextIndex = 0
	_ = b.send(netcode.Events, request) // within its limits
}

// goLive says again whatever the server may lack. It has the waves before firstUnseen.
func (b *Battle) goLive(firstUnseen Wave) {
	b.live = true
	var again []wire.Message
	for _, tag := range slices.Sorted(maps.Keys(b.waves)) {
		if wave := b.waves[tag]; tag >= firstUnseen && !wave.answered {
			again = append(again, wave.message)
		} else if !wave.answered { // so long ago that the server no longer has the answer
			b.onFielded(&wire.Fielded{Wave: uint32(tag), Reason: wire.ReasonInterrupted})
		}
	}
	b.nextWave = max(b.nextWave, firstUnseen)
	for _, agent := range slices.Sorted(maps.Keys(b.withdrawals)) {
		again = append(again, &wire.Withdraw{Agents: []Index{agent}, Routed: b.withdrawals[agent]})
	}
	for i := range b.retreats {
		again = append(again, &b.retreats[i])
	}
	if b.ready {
		again = append(again, &wire.Ready{})
	}
	if b.focus != nil {
		again = append(again, b.focus)
	}
	for _, message := range append(again, b.unsaid...) {
		_ = b.tell(message) // each was checked when it was first told
	}
	b.unsaid = nil
	b.putAgain()
	b.toldPace, b.paceIsStale = newPacing().toldPace, b.enteredBefore
}

// interrupt drops all that belonged to the connection.
func (b *Battle) interrupt() {
	b.live, b.visualsDue, b.unconfirmed.agents, b.unsaid = false, nil, nil, nil
	b.voidClaims()
	b.voidWork()
	b.voidTroopOffers()
	b.failModMessages(b.queue.push)
	b.askAgainToRelocate()
	b.failRequests(ErrInterrupted)
	b.forgetMovement()
	for index, a := range b.agents {
		if !a.announced {
			a.gone = true
			delete(b.agents, index)
		}
	}
	b.early = nil
	for _, m := range b.movers {
		m.streaming = false
		m.restartAt(m.pose.Position, 0)
	}
	b.queue.events = slices.DeleteFunc(b.queue.events, func(e Event) bool { _, stale := e.(Corrected); return stale })
	b.queue.push(Interrupted{})
}

func (b battleUser) reconnect(cause error) error {
	goodbye := goodbyeIn(cause)
	resultLost := goodbye != nil && goodbye.Reason == wire.ReasonBattleOver
	b.mu.Lock()
	retry := !b.ended && (resultLost || isBreak(cause) && b.client.options.ReconnectFor > 0)
	if retry {
		b.interrupt()
	}
	battle := b.ticket.Battle
	b.mu.Unlock()
	if !retry {
		return cause
	}

	ctx, cancel := context.WithTimeout(b.life, max(b.client.options.ReconnectFor, dialTimeout))
	defer cancel()
	for pause := time.Duration(0); ctx.Err() == nil; sleep(ctx, pause) {
		pause = rejoinPause
		if !b.client.isGame(b.game) {
			return ErrNewGame
		}
		reply, err := ask[wire.Message](ctx, &b.client.link, &wire.Rejoin{Battle: battle})
		var refusal *RefusedError
		switch {
		case !b.client.isGame(b.game):
			return ErrNewGame
		case err == nil:
			_, over := reply.(*wire.Outcome)
			switch err := b.takeSeat(ctx, reply); {
			case err == nil && over:
				return cause
			case err == nil:
				return nil
			case errors.Is(err, errRosterLost):
				b.client.undo(&wire.Leave{Battle: battle})
				return err
			}
		case errors.As(err, &refusal) && refusal.Reason == wire.ReasonTooOften:
		case errors.Is(err, ErrInterrupted):
			pause = lobbyPoll
		case ctx.Err() == nil:
			return err
		}
	}
	return ErrTimeout
}

func (c *Client) isGame(game int) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.game == game
}

func sleep(ctx context.Context, span time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(span):
	}
}

// onMoved leaves a node that no longer has the scene, though it may still answer.
func (b *Battle) onMoved(m wire.Moved) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if m.Battle == b.ticket.Battle && m.Server != b.ticket.Server {
		b.conn.Drop()
		b.stopDialling()
		b.rouse()
	}
}
