using System;
using System.Collections.Generic;
using System.Linq;

namespace BattleSync.Sample.Engine
{
    /// <summary>Stands in for the engine's missile.</summary>
    internal sealed class Arrow
    {
        public Agent Shooter { get; set; }

        public Point3 Position { get; set; }

        public Point3 Velocity { get; set; }

        /// <summary>Is the mod's to use.</summary>
        public object Note { get; set; }
    }

    /// <summary>Stands in for the engine's mission, with its AI and its callbacks. It knows nothing of the network, and does no damage by itself.</summary>
    internal sealed class Field
    {
        private const float ReachM = 2, BowRangeM = 30, RecoveryS = 0.8f, ArrowMPerS = 60, GravityMPerS2 = 9.8f, ChestM = 1.3f;
        private const int Standing = 0, Running = 1, Striking = 2;

        private readonly List<Arrow> arrows = new List<Arrow>();
        private int spawned;

        public event Action<Agent, Agent> MeleeHit;

        public event Action<Arrow> MissileShot;

        public event Action<Arrow, Agent> MissileHit;

        public List<Agent> Agents { get; } = new List<Agent>();

        /// <summary>Puts an agent on its side's line.</summary>
        public Agent Spawn(string troop, Side team)
        {
            var agent = new Agent { Troop = troop, Team = team, Position = new Point3(spawned++ % 30, team == Side.Attackers ? -15 : 15, 0) };
            Agents.Add(agent);
            return agent;
        }

        public void Remove(Agent agent)
        {
            Agents.Remove(agent);
            Agents.FindAll(rider => rider.Mount == agent).ForEach(rider => rider.Mount = null);
        }

        public void Launch(Agent shooter, Point3 origin, Point3 velocity) => arrows.Add(new Arrow { Shooter = shooter, Position = origin, Velocity = velocity });

        public void Tick(float elapsedS)
        {
            Agents.FindAll(agent => agent.HasAi && !agent.IsHorse).ForEach(man => Think(man, elapsedS));
            const int steps = 6; // so that no arrow passes through a man between two
            for (int step = 0; step < steps; step++)
            {
                arrows.RemoveAll(arrow => !Fly(arrow, elapsedS / steps));
            }
        }

        private static Point3 Plus(Point3 from, Point3 way, float times) => new Point3(from.X + way.X * times, from.Y + way.Y * times, from.Z + way.Z * times);

        private static Point3 ChestOf(Agent man) => Plus(man.Position, new Point3(0, 0, 1), ChestM);

        private IEnumerable<Agent> FoesOf(Agent man) => Agents.Where(other => other.Team != man.Team && !other.IsHorse);

        private void Think(Agent man, float elapsedS)
        {
            man.RecoveringS -= elapsedS;
            man.Animation = man.RecoveringS > 0 ? Striking : Standing;
            man.Progress = man.RecoveringS > 0 ? 1 - man.RecoveringS / RecoveryS : 0;
            Agent foe = FoesOf(man).OrderBy(other => other.Position.DistanceTo(man.Position)).FirstOrDefault();
            if (foe == null || man.RecoveringS > 0)
            {
                return;
            }
            float distanceM = Math.Max(foe.Position.DistanceTo(man.Position), 0.1f);
            man.Facing = Plus(default(Point3), Plus(foe.Position, man.Position, -1), 1 / distanceM);
            if (distanceM > (man.Troop == Agent.Archer ? BowRangeM : ReachM))
            {
                Agent body = man.Mount ?? man;
                body.Facing = man.Facing;
                man.Position = body.Position = Plus(body.Position, man.Facing, (man.Mount == null ? 5 : 12) * elapsedS);
                man.Animation = Running;
                return;
            }
            man.RecoveringS = RecoveryS;
            if (man.Troop == Agent.Archer)
            {
                Point3 velocity = Plus(new Point3(0, 0, GravityMPerS2 * distanceM / ArrowMPerS / 2), man.Facing, ArrowMPerS);
                Launch(man, ChestOf(man), velocity);
                MissileShot(arrows[arrows.Count - 1]);
            }
            else
            {
                MeleeHit(man, foe);
            }
        }

        /// <summary>Returns whether it is still in the air.</summary>
        private bool Fly(Arrow arrow, float elapsedS)
        {
            arrow.Position = Plus(arrow.Position, arrow.Velocity, elapsedS);
            arrow.Velocity = Plus(arrow.Velocity, new Point3(0, 0, -GravityMPerS2), elapsedS);
            Agent struck = FoesOf(arrow.Shooter).FirstOrDefault(foe => ChestOf(foe).DistanceTo(arrow.Position) < 0.8f);
            if (struck != null)
            {
                MissileHit(arrow, struck);
            }
            return struck == null && arrow.Position.Z > 0;
        }
    }
}
