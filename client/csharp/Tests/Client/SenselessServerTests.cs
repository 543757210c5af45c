using System.Collections;
using System.Reflection;
using BattleSync.Tests.Game;
using BattleSync.Tests.Wire;
using W = BattleSync.Wire;

namespace BattleSync.Tests.Client;

/// <summary>Whatever decodes, in whatever order, must not throw: neither on the link's thread nor in the game's.</summary>
internal static class SenselessServerTests
{
    [Test]
    private static void NothingThatAServerSaysThrows()
    {
        byte[][] frames = [.. Vectors.Read("movement.txt").Where(line => line[0] == "frame").Select(line => Vectors.Bytes(line[1]))];
        var told = new HashSet<Type>();
        for (int seed = 0; seed < 60; seed++)
        {
            var (random, messages) = (new Random(seed), new RandomMessages(seed, smallNumbers: true));
            using var offline = new OfflineGame();
            var game = new Credulous(told);
            Listen(offline.Client, game);
            Listen(offline.Seat, game);
            var battle = offline.Seat.Enter(game, [new object(), new object(), new object()]);
            for (int step = 0; step < 1500; step++)
            {
                var message = messages.Next();
                if (message is not W.Result || step > 1400)
                {
                    offline.Client.Link.Take(message);
                    offline.Scene.Take(message);
                }
                byte[] frame = [.. frames[random.Next(frames.Length)].Select(b => random.Next(40) == 0 ? (byte)random.Next(256) : b)];
                offline.Scene.Receive(new ArraySegment<byte>(frame, 0, frame.Length - random.Next(2)), BattleSync.Transport.Clock.Now);
                if (message is W.Admitted { TickRateHz: > 0 } admitted && random.Next(4) == 0)
                {
                    offline.Scene.Interrupt();
                    offline.Scene.OnAdmitted(admitted, default, default);
                }
                else if (message is W.Welcome welcome)
                {
                    offline.Client.Link.Interrupt();
                    offline.Client.Link.OnWelcome(welcome, "server", default);
                }
                if (random.Next(5) == 0)
                {
                    offline.Client.Poll();
                    Play(battle, game, random);
                    offline.Scene.Allow(offline.Scene.Wanted());
                    offline.Scene.Fill((ulong)step, new byte[1200], 0, 1200);
                    offline.Scene.Settle((ulong)step, random.Next(2) == 0);
                }
            }
            game.Read(new object[] { offline.Seat.GetObjects(), offline.Seat.GetParties(), offline.Client.GetEntries(""), offline.Client.Identity.Export() });
        }
        Type[] expected = [typeof(AgentInfo), typeof(AgentAction), typeof(Refusal), typeof(Drop), typeof(BattleResult), typeof(Entry), typeof(Prize), typeof(DataChange)];
        Check.Same([], expected.Except(told), "what never reached the game");
    }

    private static void Play(Battle<object> battle, Credulous game, Random random)
    {
        battle.Update();
        object[] agents = [.. battle.GetAgents(), new object()];
        object one = agents[random.Next(agents.Length)], other = agents[random.Next(agents.Length)];
        game.Read(battle.GetInfo(one));
        battle.Claim(new Hit<object> { Kind = (HitKind)random.Next(3), Attacker = one, Shot = battle.Release(one, 0), Victim = other });
        Action[] deeds =
        [
            () => battle.Mount(one, other), () => battle.Dismount(one), () => battle.Withdraw(one), () => battle.FocusOn(one), () => battle.PickUp(one, default),
            () => battle.ReinforceAsync([new object()]), () => battle.DropWeapon(one, 0, new Drop(default(Point3))), () => battle.SetStance(one, new Stance { MainHand = 1 }),
        ];
        deeds[random.Next(deeds.Length)]();
    }

    private static void Listen(object source, Credulous game)
    {
        foreach (var news in source.GetType().GetEvents().Where(news => news.EventHandlerType!.GenericTypeArguments is { Length: 1 } arguments && arguments[0].IsClass))
        {
            news.AddEventHandler(source, Delegate.CreateDelegate(news.EventHandlerType!, game, typeof(Credulous).GetMethod(nameof(Credulous.Read))!));
        }
    }

    /// <summary>Reads every property of all that it is given.</summary>
    private sealed class Credulous(HashSet<Type> told) : BattleHandler<object>
    {
        /// <summary>Two agents may have felled each other, or one itself, so each is read once.</summary>
        private readonly HashSet<AgentResult> readAgents = [];

        public void Read(object? value)
        {
            if (value is AgentResult agent && !readAgents.Add(agent))
            {
                return;
            }
            if (value is IEnumerable items and not string and not byte[])
            {
                items.Cast<object>().ToList().ForEach(Read);
            }
            else if (value?.GetType() is { IsEnum: false } type && type.Assembly == typeof(Seat).Assembly && value is not Exception)
            {
                told.Add(type);
                Array.ForEach(type.GetProperties(BindingFlags.Public | BindingFlags.Instance), property => Read(property.GetValue(value)));
            }
        }

        public override Recruit<object> Describe(object agent) => new() { Health = 1, Visuals = [1] };

        public override object? Muster(MusteredMan man) => man.Tag % 2 == 0 ? new object() : null;

        public override Pose ReadPose(object agent) => new() { Yaw = told.Count };

        public override object Spawn(AgentInfo info, object? mount)
        {
            Read(info);
            return new object();
        }

        public override void Show(object agent, in Pose pose) =>
            Check.That(Math.Abs(pose.Position.X + pose.Position.Y + pose.Position.Z + pose.Yaw + pose.Pitch) < 1e9, "showing a finite pose");

        public override void SetHealth(object agent, int health) => Read(health);

        public override void Remove(object agent, Fate fate) => Read(fate);

        public override void TakeOver(object agent) => Read(agent);

        public override void HandOver(object agent) => Read(agent);

        public override void OnAction(object agent, AgentAction action) => Read(action);

        public override void OnHit(AcceptedHit<object> hit) => Read(hit);

        public override void OnDropped(Drop drop) => Read(drop);

        public override void OnRefused(object? agent, Refusal refusal) => Read(refusal);
    }
}
