package bot

import (
	"math"
	"time"

	"github.com/battlesync/battlesync/client"
)

// All of these are well within the default rules.
const (
	footMPerS, horseMPerS = 3, 6
	// reachM is a little more than a stride, so that a man who has come beside his foe can strike.
	reachM                   = strideM + 0.5
	swingEveryS              = 1.5
	heaviestBlow, fistDamage = 30, 10

	replanEvery = 500 * time.Millisecond
)

type fighting struct {
	// walkers has the spot that each of the bot's agents stands on or is walking to.
	walkers    map[client.Index]int
	nextSwingS map[client.Index]float64
	// claims are the hits that await a verdict.
	claims map[client.Claim]client.Hit
	// stridesToFoe is by side, and then by spot.
	stridesToFoe           map[client.Side][]int32
	battleTimeS, nextPlanS float64
}

func newFighting() fighting {
	return fighting{
		walkers: map[client.Index]int{}, nextSwingS: map[client.Index]float64{},
		claims: map[client.Claim]client.Hit{}, stridesToFoe: map[client.Side][]int32{},
	}
}

// fight has each man of the bot's strike a foe within reach, or else go towards the nearest that he can walk to.
func (c *commander) fight(agents []sighted, elapsedS float64) {
	c.battleTimeS += elapsedS
	men := c.deployedMen(agents)
	if c.battleTimeS >= c.nextPlanS {
		c.nextPlanS = c.battleTimeS + replanEvery.Seconds()
		for _, side := range []client.Side{client.Attackers, client.Defenders} {
			var foes []client.Vec3
			for _, foe := range men[opposite(side)] {
				foes = append(foes, foe.seen.Position)
			}
			c.stridesToFoe[side] = c.ground.stridesTo(foes)
		}
	}
	claimed, crowded := map[client.Index]int{}, map[int]bool{}
	for _, hit := range c.claims {
		claimed[hit.Victim] += hit.Damage
	}
	for _, own := range men {
		for _, man := range own {
			if number, walks := c.walkers[carrier(man)]; walks {
				crowded[number] = true
			}
		}
	}
	for _, side := range []client.Side{client.Attackers, client.Defenders} {
		for _, man := range men[side] {
			if man.Owner != c.self {
				continue
			}
			if foe := foeInReach(man, men[opposite(side)]); foe == nil {
				c.advance(man, crowded, elapsedS)
			} else if c.battleTimeS >= c.nextSwingS[man.Index] && claimed[foe.Index] < foe.Health {
				claimed[foe.Index] += c.strike(man, foe)
			}
		}
	}
}

// deployedMen returns, by side, the men who can hurt and be hurt.
func (c *commander) deployedMen(agents []sighted) map[client.Side][]*sighted {
	deployed := map[client.PartyID]bool{}
	for _, party := range c.Parties() {
		deployed[party.ID] = !party.Deploying
	}
	men := map[client.Side][]*sighted{}
	for i, a := range agents {
		if a.Kind == client.Foot && a.Health > 0 && deployed[a.Party] {
			men[a.Side] = append(men[a.Side], &agents[i])
		}
	}
	return men
}

func foeInReach(man *sighted, foes []*sighted) (nearest *sighted) {
	nearestM := reachM
	for _, foe := range foes {
		if distanceM := man.seen.Position.Distance(foe.seen.Position); distanceM <= nearestM {
			nearest, nearestM = foe, distanceM
		}
	}
	return nearest
}

// carrier is the agent to move, since a rider is where his horse is.
func carrier(man *sighted) client.Index {
	if man.Mounted {
		return man.Mount
	}
	return man.Index
}

// advance moves a man from spot to spot. He waits for a spot that another has.
func (c *commander) advance(man *sighted, crowded map[int]bool, elapsedS float64) {
	if man.seen.Deck != 0 {
		return
	}
	pose := man.seen.Pose
	goal, known := c.walkers[carrier(man)]
	if !known || c.ground.spots[goal].at.Distance(pose.Position) > strideM { // a lent or a thrown man is where a game has left him
		if goal, known = c.ground.add(pose.Position); !known {
			return
		}
	}
	if strides := c.stridesToFoe[man.Side]; c.ground.spots[goal].at == pose.Position && goal < len(strides) {
		from := goal
		for _, next := range c.ground.spots[from].neighbours {
			if next < len(strides) && strides[next] < strides[goal] && !crowded[next] {
				goal = next
			}
		}
		crowded[from], crowded[goal] = false, true
	}
	c.walkers[carrier(man)] = goal
	to, stepM := c.ground.spots[goal].at, footMPerS*elapsedS
	if man.Mounted {
		stepM = horseMPerS * elapsedS
	}
	pose.Input = [2]float64{}
	if leftM := pose.Position.Distance(to); leftM > 0 {
		pose.Yaw = yawTo(pose.Position, to)
		pose.MoveYaw, pose.Input[1] = pose.Yaw, 1
		if leftM > stepM {
			to = pose.Position.Toward(to, stepM/leftM)
		}
	}
	pose.Position = to
	_ = c.Move(carrier(man), pose) // it fails only if the agent has changed hands since
}

func yawTo(from, to client.Vec3) float64 { return math.Atan2(to.Y-from.Y, to.X-from.X) }

// strike returns the damage that it claims. A man with no weapon for close quarters uses his fists.
func (c *commander) strike(man, foe *sighted) int {
	c.nextSwingS[man.Index] = c.battleTimeS + swingEveryS
	pose := man.seen.Pose
	pose.Yaw, pose.Input = yawTo(pose.Position, foe.seen.Position), [2]float64{}
	if man.seen.Deck == 0 {
		_ = c.Move(carrier(man), pose) // as in advance
	}
	hit := client.Hit{Kind: client.Unarmed, Attacker: man.Index, Victim: foe.Index, Damage: fistDamage, WithWeapon: true, Weapon: client.NoWeapon}
	var strongest int32
	for slot, weapon := range man.Weapons {
		if !weapon.Ranged && weapon.MaxDamage > strongest {
			strongest = weapon.MaxDamage
			hit.Kind, hit.Weapon, hit.Damage = client.Melee, uint8(slot), min(int(strongest), heaviestBlow)
		}
	}
	if _, err := c.Act(client.Action{Agent: man.Index, Kind: client.Swing, Weapon: hit.Weapon}); err != nil {
		return 0
	}
	claim, err := c.Hit(hit)
	if err != nil {
		return 0
	}
	c.claims[claim] = hit
	return hit.Damage
}
