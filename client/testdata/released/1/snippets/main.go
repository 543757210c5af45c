// The snippets of the release's docs, with what they leave to the reader.
package main

import (
	"context"
	"time"

	"github.com/battlesync/battlesync/battle"
	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/netsim"
	"github.com/battlesync/battlesync/server"
)

var (
	ctx            context.Context
	player, friend *client.Client
	opponent       client.ID
	squad          []client.Index
	recruits       []client.Recruit
	index          client.Index
	pose           client.Pose
	action         client.Action
	hit            client.Hit
	data           []byte
	now            time.Time
	join, saved    string
)

func loadScene(string) {}
func deployTroops()    {}
func use(...any)       {}

// What server.md, client.md and architecture.md name in their text.
func main() {
	socket, _ := netcode.ListenUDP(":7347")
	s, _ := server.New(netsim.Shape(socket, netsim.Link{Loss: 0.02}, 1), server.Config{Rules: &battle.Rules{}})
	use(s.Handler(server.HTTPOptions{}), s.Fingerprint(), client.Options{Socket: socket})
	s.Serve(ctx)
}

// campaign.md
func _(battle *client.Battle) {
{
_, err := player.OpenEncounter(ctx, client.Meeting{Location: "Sargot", Lords: []string{"derthert"}})
battle, err := player.StartBattle(ctx) // or EndEncounter
use(battle, err)
}
}

// campaign.md
func _(battle *client.Battle) {
{
battle, err := friend.JoinEncounter(ctx, 0, client.Attackers, "derthert") // waits for the opener
use(battle, err)
}
}

// campaign.md
func _(battle *client.Battle) {
{
err := battle.Send(client.Message{Channel: "mymod/orders", To: client.ToHost, Agents: squad, Payload: data})
use(err)
}
}

// client.md
func _(battle *client.Battle) {
{
player, err := client.Dial(ctx, "192.0.2.1:7347#fingerprint", client.Options{Name: "Ira"})
defer player.Close()

battle, err := player.Challenge(ctx, opponent, "Sargot") // or Accept, or Join
loadScene(battle.Scene())
err = battle.Enter(client.Army{Agents: recruits, Reserves: 200})
deployTroops()
err = battle.Ready()
use(err)
}
}

// client.md
func _(battle *client.Battle) {
{
for _, event := range battle.Poll() { _ = event } // 1. what has happened
battle.Move(index, pose)                    // 2. each own agent that moved
shot, err := battle.Act(action)             //    swings, releases, blocks
claim, err := battle.Hit(hit)               //    after its swing or release
battle.Flush(now)                           // 3. send
at := battle.ViewTime(now)
seen, alive := battle.Sample(index, at)     // 4. show each of the others' agents
use(shot, claim, err, seen, alive)
}
}

// client.md
func _(battle *client.Battle) {
{
player, err := client.Dial(ctx, join, client.Options{Secret: saved})
if resumed, id := player.Resumed(); resumed && id != 0 {
	battle, err := player.Rejoin(ctx, id) // if it is over, its first event is Ended
	loadScene(battle.Scene())
	err = battle.Resume() // or Enter, unless battle.HasEntered()
	use(err)
}
use(err)
}
}
