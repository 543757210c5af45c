using BattleSync.Links;
using BattleSync.Tests.Game;
using W = BattleSync.Wire;

namespace BattleSync.Tests.Client;

internal static class FrozenGameTests
{
    [Test]
    private static void AFrozenGameEndsWithThePictureOfOneThatPolled()
    {
        using OfflineGame awake = new(), frozen = new();
        PuppetGame awakeGame = PuppetGame.Enter(awake.Seat), frozenGame = PuppetGame.Enter(frozen.Seat);
        int told = 0, longest = 0, dataEvents = 0;
        frozen.Seat.DataChanged += _ => dataEvents++;
        void Restance(uint index, Stance stance)
        {
            if (index % 2 == 0) // the others change hands, and a game's own word on them would stand
            {
                Check.That(awake.TellStance(index, stance) && frozen.TellStance(index, stance));
            }
        }
        foreach (var message in LongBattle(new Random(1), Restance).Take(120_000))
        {
            awake.Scene.Take(message);
            frozen.Scene.Take(message);
            awake.Client.Poll();
            awakeGame.Hits.Clear();
            longest = Math.Max(longest, frozen.Scene.Notices.Waiting.Count);
            if (++told is 500 or 70_000 or 120_000)
            {
                frozen.Client.Poll();
                Check.Same(awakeGame.Picture, frozenGame.Picture);
                Check.Same(Owned(awakeGame), Owned(frozenGame));
                Check.Same(awakeGame.Drops.Select(drop => drop.Id), frozenGame.Drops.Select(drop => drop.Id));
            }
        }
        Check.That(longest < NoticeQueue.CondenseAt + 2000 && dataEvents < 3000 && awakeGame.TakeOvers > 0, $"bounding the queue ({longest}, {dataEvents})");

        static IEnumerable<uint> Owned(PuppetGame game) => game.Puppets.Where(puppet => puppet.IsOwn).Select(puppet => puppet.Tag).OrderBy(tag => tag);
    }

    [Test]
    private static void AFrozenGameIsLeftTheLobbysPresentState()
    {
        using var game = new OfflineGame();
        var (link, heard) = (game.Client.Link, new List<string>());
        game.Client.EntryChanged += entry => heard.Add($"{entry.Path} {entry.IsNew} {entry.Player?.Id}");
        game.Client.LootDropped += loot => heard.Add("loot");
        game.Client.Traded += trade => heard.Add("trade");
        link.Take(new W.Receipt { Serial = 1 });
        link.Take(new W.Receipt { Serial = 1 });
        for (uint i = 1; i <= 20_000; i++)
        {
            link.Take(new W.Entry { Path = $"{i}", Player = new() { Id = i } });
            link.Take(new W.Entry { Path = $"{i}", Gone = true });
            link.Take(new W.Entry { Path = "stays", Player = new() { Id = i } });
            link.Take(new W.Loot { Id = i });
            link.Take(new W.LootTaken { Id = i });
            link.Take(new W.Challenged { By = i });
            link.Take(new W.ChallengeEnded { By = i });
            if (i % 1000 == 0)
            {
                Check.That(link.Notices.Waiting.Count < NoticeQueue.CondenseAt + 10, "bounding the queue");
            }
        }
        game.Client.Poll();
        Check.Equal(("trade", 1, "stays False 20000"), (heard[0], heard.Count(line => line.StartsWith("stays True", StringComparison.Ordinal)), heard.Last(line => line[0] == 's')));
        Check.Equal(1, heard.Count(line => line == "trade"));
    }

    [Test]
    private static void MessagesForAFrozenGameAreBoundedAndCounted()
    {
        using var game = new OfflineGame();
        int received = 0, missed = 0;
        game.Seat.MessageReceived += _ => received++;
        game.Seat.MessagesMissed += count => missed += count;
        byte[] payload = new byte[16_000];
        for (int i = 0; i < 10_000; i++)
        {
            game.Scene.Take(new W.ModMessage { Channel = "big", Payload = payload });
        }
        game.Client.Poll();
        Check.That(received is > 1000 and < 2200 && received + missed == 10_000, $"{received} received and {missed} missed");
    }

    [Test]
    private static void AHandlerThatThrowsLosesNoOtherEvent()
    {
        using var game = new OfflineGame();
        var heard = new List<string>();
        game.Client.Awarded += award => heard.Add(award.Name == "second" ? throw new FormatException() : award.Name);
        game.Client.Challenged += _ => game.Client.Poll();
        Array.ForEach(["first", "second", "third"], name => game.Client.Link.Take(new W.Award { Name = name }));
        game.Client.Link.Take(new W.Challenged());
        Check.Throws<FormatException>(game.Client.Poll);
        Check.Throws<InvalidOperationException>(game.Client.Poll);
        Check.Same(["first", "third"], heard);
    }

    [Test]
    private static void AnActionWaitsForTheViewButNeverForItsHit()
    {
        using var offline = new OfflineGame();
        var game = PuppetGame.Enter(offline.Seat);
        offline.Scene.Take(OfflineGame.Spawn(0, 2));
        offline.Scene.OnAdmitted(new W.Admitted { TickRateHz = 1, Tick = 100, ClockMicros = BattleSync.Transport.Clock.Now.Ticks / 10 }, default, default);
        offline.Scene.Take(new W.Action { Tick = 90, Variant = 1 });
        offline.Scene.Take(new W.Action { Tick = 101, Variant = 2 });
        offline.Client.Poll();
        Check.That(game.Actions[0].Action is { Variant: 1, Lateness.TotalSeconds: >= 10 });
        Check.That(game.Actions.Count == 1 || offline.Scene.Now.Tick > 100, "holding an action back");
        offline.Scene.Take(new W.Damage { Health = 1 });
        offline.Client.Poll();
        Check.Equal(2, game.Actions.Count);
    }

    /// <summary>Tells of agents that come, fight, ride, rearm, change hands and go.</summary>
    private static IEnumerable<W.Message> LongBattle(Random random, Action<uint, Stance> restance)
    {
        var (men, horses, riderOf, drops) = (new List<uint>(), new List<uint>(), new Dictionary<uint, uint>(), new List<uint>());
        yield return new W.Party { Id = 2, Owner = 2 };
        yield return new W.Party { Id = 3, Owner = 2 };
        for (uint next = 0, serial = 1; ; serial++)
        {
            if (men.Count < 60 || horses.Count < 10)
            {
                (horses.Count < 10 ? horses : men).Add(next);
                yield return OfflineGame.Spawn(next, (ushort)(2 + next % 2), horses.Contains(next++) ? AgentKind.Horse : AgentKind.Foot);
                yield return new W.Visuals { Agent = next - 1, Data = [(byte)next] };
                continue;
            }
            uint man = men[random.Next(men.Count)], horse = horses[random.Next(horses.Count)];
            switch (random.Next(12))
            {
                case 0 when random.Next(300) == 0 || serial % 30_000 < 3000:
                    uint gone = random.Next(6) == 0 ? horse : man;
                    _ = men.Remove(gone) | horses.Remove(gone) | riderOf.Remove(riderOf.Keys.Where(ridden => riderOf[ridden] == gone).DefaultIfEmpty(gone).First());
                    yield return new W.Removed { Agents = [gone] };
                    break;
                case 1 when riderOf.TryGetValue(horse, out uint rider):
                    riderOf.Remove(horse);
                    yield return new W.Mount { Rider = rider, Horse = horse, Party = 2 };
                    break;
                case 1 when !riderOf.ContainsValue(man):
                    yield return new W.Mount { Rider = riderOf[horse] = man, Horse = horse, On = true, Party = 2 };
                    break;
                case 2:
                    restance(man, new Stance { Channel1 = new AnimationChannel((int)serial, 0, 0) });
                    break;
                case 3 when drops.Count < 20:
                    drops.Add(serial);
                    yield return new W.Drop { Id = serial, By = 2, Agent = man, Slot = (byte)random.Next(3), Weapon = new() { Item = serial } };
                    break;
                case 4 when drops.Count > 0:
                    uint drop = drops[random.Next(drops.Count)];
                    drops.Remove(drop);
                    yield return new W.PickUp { Id = drop, By = random.Next(50) == 0 ? OfflineGame.Self : 2, Agent = man, Slot = (byte)random.Next(5) };
                    break;
                case 5 when random.Next(100) == 0:
                    yield return new W.Party { Id = 3, Owner = (uint)random.Next(3), Tenure = serial };
                    break;
                case 6:
                    yield return new W.DataChange { Category = "x", Pairs = [new() { Key = "k", Value = $"{serial}" }] };
                    break;
                case 7:
                    yield return new W.Action { Agent = man };
                    break;
                default:
                    yield return new W.Damage { Victim = man, Health = random.Next(1, 100), Shield = (byte)(random.Next(5) / 4) };
                    break;
            }
        }
    }
}
