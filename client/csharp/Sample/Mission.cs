using System;
using System.Collections.Generic;
using System.Linq;
using System.Text;
using BattleSync.Sample.Engine;

namespace BattleSync.Sample
{
    /// <summary>The battle side of a mod. In the game, a MissionBehavior passes the engine's callbacks on to it.</summary>
    internal sealed class Mission : BattleHandler<Agent>
    {
        private const int WeaponSlot = 0, SwordItem = 1, BowItem = 2, MostDamage = 60;

        private readonly Field field = new Field();
        private readonly Action<string> say;

        /// <summary>Enters with the hero, and leaves the rest of the party to the server to call. After a crash it resumes.</summary>
        public Mission(Seat seat, IReadOnlyList<ReserveTroop> party, Action<string> say)
        {
            this.say = say;
            if (seat.HasEntered)
            {
                Battle = seat.Resume(this);
            }
            else
            {
                Battle = seat.Enter(this, new[] { Create(party[0].Troop, party[0].FirstTag.Value, seat.Side) }, party.Skip(1));
            }
            Battle.Ready(); // a real mod waits until the player has deployed

            field.MeleeHit += (attacker, victim) => Battle.Claim(new Hit<Agent>
            {
                Attacker = attacker,
                Victim = victim,
                Slot = WeaponSlot,
                Damage = attacker.Team == Side.Attackers ? MostDamage : 20,
                Wounds = victim.CampaignId % 3 == 0,
                Effect = new HitEffect { Direction = attacker.Facing },
            });
            field.MissileShot += arrow => arrow.Note = Battle.Release(arrow.Shooter, WeaponSlot, arrow.Position, arrow.Velocity);
            field.MissileHit += (arrow, victim) => Battle.Claim(new Hit<Agent> { Kind = HitKind.Missile, Shot = (Shot?)arrow.Note, Victim = victim, Damage = 25 });
        }

        public Battle<Agent> Battle { get; }

        /// <summary>How many have fallen since this game came.</summary>
        public int Fallen { get; private set; }

        public void OnMissionTick(float elapsedS)
        {
            if (Battle.Seat.Stage.Phase == Phase.Fighting)
            {
                field.Tick(elapsedS);
            }
            foreach (Agent agent in field.Agents)
            {
                Battle.SetStance(agent, StanceOf(agent)); // others' agents are ignored, and only changes are sent
            }
            Battle.Update();
        }

        public override Agent Muster(MusteredMan man) => Create(man.Troop, man.Tag, man.Party.Side);

        public override Recruit<Agent> Describe(Agent agent)
        {
            var recruit = new Recruit<Agent>
            {
                Kind = agent.IsHorse ? AgentKind.Horse : AgentKind.Foot,
                Troop = agent.Troop,
                Tag = agent.CampaignId,
                Health = agent.Health,
                IsHero = agent.Troop == Agent.Hero,
                Mount = agent.Mount,
                Stance = StanceOf(agent),
                Visuals = agent.Looks,
            };
            if (!agent.IsHorse)
            {
                bool shoots = agent.Troop == Agent.Archer;
                recruit.Weapons.Add(new Weapon { Item = shoots ? BowItem : (uint)SwordItem, IsRanged = shoots, MaxDamage = MostDamage });
            }
            return recruit;
        }

        public override Pose ReadPose(Agent agent) => new Pose { Position = agent.Position, LookDirection = agent.Facing, MoveDirection = agent.Facing };

        public override Agent Spawn(AgentInfo info, Agent mount)
        {
            Agent agent = field.Spawn(info.Troop, info.Side);
            agent.CampaignId = info.Tag;
            agent.Health = info.Health;
            agent.Mount = mount;
            Show(agent, info.Pose);
            return agent;
        }

        public override void Dress(Agent agent, byte[] visuals) => agent.Looks = visuals;

        public override void Show(Agent agent, in Pose pose)
        {
            agent.Position = pose.Position;
            agent.Facing = pose.LookDirection;
        }

        public override void SetStance(Agent agent, in Stance stance)
        {
            agent.Animation = stance.Channel0.Animation;
            agent.Progress = stance.Channel0.Progress;
        }

        public override void SetMount(Agent rider, Agent horse) => rider.Mount = horse;

        public override void OnAction(Agent agent, AgentAction action)
        {
            if (action.Kind == ActionKind.Release)
            {
                field.Launch(agent, action.Origin, action.Velocity); // it has no Shot, so its hits are not claimed
            }
        }

        public override void SetHealth(Agent agent, int health) => agent.Health = health;

        public override void Remove(Agent agent, Fate fate)
        {
            field.Remove(agent);
            Fallen++;
        }

        public override void TakeOver(Agent agent) => agent.HasAi = true;

        public override void HandOver(Agent agent) => agent.HasAi = false;

        public override void OnTroopsOffered(TroopOffer<Agent> offer)
        {
            say($"takes {offer.Agents.Count} of a friend's men on");
            offer.Accept();
        }

        public override void OnRefused(Agent agent, Refusal refusal)
        {
            if (!refusal.IsBlameless)
            {
                say(refusal.ToString());
            }
        }

        private static Stance StanceOf(Agent agent) =>
            agent.IsHorse ? default(Stance) : new Stance { MainHand = WeaponSlot, Channel0 = new AnimationChannel(agent.Animation, agent.Progress, 0) };

        private Agent Create(string troop, uint campaignId, Side side)
        {
            Agent agent = field.Spawn(troop, side);
            agent.CampaignId = campaignId;
            agent.Looks = Encoding.UTF8.GetBytes("the body and armour of a " + troop);
            agent.HasAi = true;
            if (troop == Agent.Knight)
            {
                agent.Mount = Create(Agent.Horse, campaignId, side);
                agent.Position = agent.Mount.Position;
            }
            return agent;
        }
    }
}
