using System.Collections.Concurrent;
using System.Diagnostics;
using System.Globalization;
using System.IO;
using System.Threading;
using System.Threading.Tasks;

namespace BattleSync.Tests.Game;

/// <summary>One player in a battle with Go's. It takes a line of orders at a time, and answers each with a line.</summary>
internal sealed class Fighter : IDisposable
{
    /// <summary>With 2,000 agents, that makes 550 actions a second.</summary>
    private const double AttackEveryS = 3.1;

    private readonly Random random = new(1);
    private readonly Queue<(double AtS, Hit<Puppet> Hit)> arrows = new();
    private readonly Stopwatch inLibrary = new();
    private readonly List<double> frameMs = [], nearErrorsM = [], farErrorsM = [];
    private readonly List<string> modMessages = [];
    private readonly BattleSyncClient client;
    private Seat seat = null!;
    private PuppetGame? game;
    private readonly List<Puppet> own = [];
    private int damage, breaks, changesPerS, actions, timed, mistimed;
    private double hitchAtS = double.MaxValue;
    private (double AtS, int Stances, int Actions) measuredFrom;
    private bool moving = true, measuring;

    private Fighter(string name, string identityFile)
    {
        var identity = File.Exists(identityFile) ? PlayerIdentity.Import(File.ReadAllText(identityFile)) : null;
        client = new BattleSyncClient(new ClientOptions { Name = name, Password = GameLoop.Password, Identity = identity, Timeout = TimeSpan.FromSeconds(3) });
        client.IdentityChanged += newer => File.WriteAllText(identityFile, newer.Export());
    }

    public void Dispose() => client.CloseAsync().Wait();

    /// <summary>Takes a name, a file for the identity, and perhaps the rate of the library's clock.</summary>
    [Peer]
    private static void Fight(string[] args)
    {
        var orders = new ConcurrentQueue<string>();
        var reading = Task.Run(() =>
        {
            while (Console.ReadLine() is { } line)
            {
                orders.Enqueue(line);
            }
        });
        if (args.Length > 2)
        {
            BadClock.SetRate(double.Parse(args[2], CultureInfo.InvariantCulture));
        }
        using var fighter = new Fighter(args[0], args[1]);
        Task<string>? answer = null;
        for (double lastS = Drill.NowS; !reading.IsCompleted; Thread.Sleep(Math.Max(16 - (int)(1000 * (Drill.NowS - lastS)), 1)))
        {
            lastS = fighter.Frame(lastS);
            fighter.HitchIfDue();
            answer ??= orders.TryDequeue(out string? order) ? fighter.Obey(order.Split(' ')) : null;
            if (answer is { IsCompleted: true })
            {
                Console.WriteLine(answer.GetAwaiter().GetResult());
                answer = null;
            }
        }
    }

    private static string Percentiles(List<double> values, params double[] shares)
    {
        values.Sort();
        return string.Join(" ", shares.Select(share => values[(int)(share * (values.Count - 1))].ToString("F4", CultureInfo.InvariantCulture)));
    }

    private async Task<string> Obey(string[] words)
    {
        int Number(int word) => int.Parse(words[word], CultureInfo.InvariantCulture);
        Puppet[] Army() => Drill.Army(Number(1), Number(2), Number(3));
        switch (words[0])
        {
            case "connect":
                await client.ConnectAsync(words[1]);
                return $"{client.Id}";
            case "open":
                await client.OpenEncounterAsync("Sargot", [words[1]]);
                break;
            case "start":
                Take(await client.StartBattleAsync());
                await seat.SetDataAsync(DataCategories.ModOptions, new Dictionary<string, string> { ["Weather"] = "Rain" });
                return $"{seat.Id}";
            case "join":
                Take(await client.JoinBattleAsync(new BattleId((uint)Number(1)), (Side)Number(2)));
                break;
            case "enter":
                (game = PuppetGame.Enter(seat, Army())).Battle.Ready();
                game.Restanced = JudgeProgress;
                await game.Battle.Entered;
                break;
            case "resume":
                Take(await client.RejoinAsync(client.UnfinishedBattle!.Value));
                game = PuppetGame.Resume(seat);
                break;
            case "lord":
                await game!.Battle.FieldLordAsync(words[4], seat.Side, game.Enlist(Army(), seat.Side));
                break;
            case "wave":
                await game!.Battle.ReinforceAsync(game.Enlist(Army(), seat.Side));
                break;
            case "fight":
                damage = Number(1);
                break;
            case "animate":
                changesPerS = Number(1);
                break;
            case "hitch":
                hitchAtS = Drill.NowS;
                break;
            case "hold":
                (damage, moving) = (0, false);
                break;
            case "name":
                return $"{game!.Battle.Send("orders", [], words.Skip(1).Select(tag => game[uint.Parse(tag, CultureInfo.InvariantCulture)]))}";
            case "retreat":
                seat.GetParties().Where(party => party.Owner == client.Id).ToList().ForEach(party => game!.Battle.Retreat(party.Id));
                break;
            case "measure":
                measuring = true;
                measuredFrom = (Drill.NowS, game!.StanceChanges, actions);
                break;
            default:
                return Report(words[0]);
        }
        return "done";
    }

    private string Report(string what) => what switch
    {
        "host" => $"{seat.Stage.Host}",
        "breaks" => $"{breaks}",
        "owned" => $"{game!.Puppets.Count(puppet => puppet.IsOwn)}",
        "agents" => $"{game!.Puppets.Count}",
        "hits" => $"{game!.Hits.Count(hit => hit.Claim is not null)}",
        "stances" => $"{game!.StanceChanges}",
        "timed" => $"{timed}",
        "mistimed" => $"{mistimed}",
        "modMessages" => string.Join(";", modMessages),
        "faults" => string.Join(";", game!.Refusals.Where(refusal => !refusal.IsBlameless)),
        "picture" => string.Join(";", game!.Puppets.OrderBy(puppet => puppet.Tag).Select(puppet =>
            $"{puppet} owner={(puppet.IsOwn ? client.Id : game.Battle.GetInfo(puppet)?.Owner)} at={Steps(puppet.Pose.Position.X)},{Steps(puppet.Pose.Position.Y)}")),
        "result" => seat.Ending?.Result is not { } result ? $"{seat.Ending?.Error}" :
            $"{(int)result.Winner} {result.Reason} {string.Concat(result.Players.Select(score => $"{score.Member.Name}:{score.Kills}:{score.Damage} "))}" +
            string.Concat(result.Parties.SelectMany(party => party.Troops, (party, t) => $"{party.Name}:{t.Troop}:{t.Survivors}:{t.Killed}:{t.Wounded} ")),
        "figures" => $"{Percentiles(frameMs, 0.5, 0.99)} {frameMs.Average().ToString("F4", CultureInfo.InvariantCulture)} {Percentiles(nearErrorsM, 0.99)} {Percentiles(farErrorsM, 0.99)} " +
            $"{PerSecond(game!.StanceChanges - measuredFrom.Stances)} {PerSecond(actions - measuredFrom.Actions)}",
        _ => throw new ArgumentException($"no such order: {what}"),
    };

    private static long Steps(float metres) => (long)Math.Floor(metres * 64.0 + 0.5);

    private int PerSecond(int count) => (int)(count / (Drill.NowS - measuredFrom.AtS));

    /// <summary>Holds the progress of a gait that is well under way against the drill's. It is left out of a measurement, since it runs in Poll.</summary>
    private void JudgeProgress(Puppet puppet)
    {
        if (measuring)
        {
            return;
        }
        var (truth, told) = (Drill.GaitOf(puppet.Tag, Drill.NowS - game!.Battle.ViewDelay.TotalSeconds), puppet.Stance.Channel0);
        if (truth.Progress is > 0.25f and < 0.75f)
        {
            bool isRight = told.Animation == truth.Animation && Math.Abs(told.Progress - truth.Progress) < 0.1;
            timed += isRight ? 1 : 0;
            mistimed += isRight ? 0 : 1;
        }
    }

    private void Take(Seat taken)
    {
        seat = taken;
        seat.Interrupted += () => breaks++;
        seat.MessageReceived += modMessage => modMessages.Add($"{modMessage.From} {string.Join(" ", modMessage.GetAgents<Puppet>().Select(agent => agent?.Tag))}");
    }

    /// <summary>Stands still for 1.5 s in every 5.5 s, once it has been ordered to.</summary>
    private void HitchIfDue()
    {
        if (Drill.NowS >= hitchAtS)
        {
            hitchAtS = Drill.NowS + 5.5;
            Thread.Sleep(1500);
        }
    }

    private double Frame(double lastS)
    {
        inLibrary.Restart();
        client.Poll();
        inLibrary.Stop();
        double nowS = Drill.NowS;
        if (game is null || seat.Ending is not null)
        {
            return nowS;
        }
        own.Clear();
        own.AddRange(game.Puppets.Where(puppet => puppet.IsOwn).OrderBy(puppet => puppet.Mount is not null));
        foreach (var puppet in own)
        {
            if (moving)
            {
                Drill.Animate(puppet, nowS, changesPerS);
            }
            if (moving || puppet.Mount is not null)
            {
                Drill.Move(puppet, nowS, nowS - lastS);
            }
            if (damage > 0 && puppet.Kind == AgentKind.Foot && random.NextDouble() < (nowS - lastS) / AttackEveryS)
            {
                Attack(puppet, nowS);
            }
        }
        inLibrary.Start();
        while (arrows.Count > 0 && arrows.Peek().AtS < nowS)
        {
            game.Battle.Claim(arrows.Dequeue().Hit);
        }
        foreach (var puppet in own)
        {
            game.Battle.SetStance(puppet, puppet.Stance);
        }
        game.Battle.Update();
        inLibrary.Stop();
        actions += game.Actions.Count;
        game.Actions.Clear();
        if (measuring)
        {
            Measure(nowS - game.Battle.ViewDelay.TotalSeconds);
        }
        return nowS;
    }

    private void Attack(Puppet man, double nowS)
    {
        var (foe, distanceM) = (man, float.MaxValue);
        foreach (var other in game!.Puppets.Where(other => other.Side != man.Side && other.Pose.Position.DistanceTo(man.Pose.Position) < distanceM))
        {
            (foe, distanceM) = (other, other.Pose.Position.DistanceTo(man.Pose.Position));
        }
        bool shoots = man.Tag % 5 == 0 && distanceM < 30, blocked = random.Next(10) == 0 && foe.Weapons[2].ShieldHealth > 0;
        var hit = new Hit<Puppet> { Attacker = man, Victim = foe, Damage = damage, ShieldSlot = blocked ? 2 : null, Wounds = foe.Tag % 2 == 0 };
        if (random.Next(10) == 0)
        {
            man.Stance = man.Stance with { MainHand = random.Next(2) };
        }
        inLibrary.Start();
        if (shoots)
        {
            (hit.Kind, hit.Shot) = (HitKind.Missile, game.Battle.Release(man, 1));
            arrows.Enqueue((nowS + 0.5, hit));
        }
        else
        {
            game.Battle.Swing(man, 0);
            _ = distanceM < 3 ? game.Battle.Claim(hit) : null;
        }
        inLibrary.Stop();
    }

    private void Measure(double shownS)
    {
        frameMs.Add(inLibrary.Elapsed.TotalMilliseconds);
        var focus = game!.Puppets.First(puppet => puppet.IsOwn).Pose.Position;
        foreach (var puppet in game.Puppets.Where(puppet => !puppet.IsOwn && puppet.Tag % 10_000 % 7 != 6 && (puppet.Tag + frameMs.Count) % 8 == 0))
        {
            var truth = Drill.PoseOf(puppet.Tag, shownS).Position;
            (truth.DistanceTo(focus) <= 30 ? nearErrorsM : farErrorsM).Add(truth.DistanceTo(puppet.Pose.Position));
        }
    }
}
