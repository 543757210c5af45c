using System.Globalization;
using BattleSync.Motion;
using BattleSync.Stances;

namespace BattleSync.Tests.Stances;

internal static class StanceStreamTests
{
    [Test]
    private static void FramesDecodeAsInTheVectors()
    {
        var (lines, reader, decoded) = (Vectors.Read("stances.txt"), new StanceReader(), new List<string>());
        foreach (string[] frame in lines.Where(line => line[0] == "frame"))
        {
            Check.That(reader.TryRead(new(Vectors.Bytes(frame[1]))), frame[1]);
            decoded.Add($"frame {frame[1]}");
            decoded.AddRange(reader.Changes.Select(Words));
        }
        decoded.AddRange(lines.Where(line => line[0] == "refuse" && !new StanceReader().TryRead(new(Vectors.Bytes(line[2])))).Select(line => string.Join(" ", line)));
        lines.Zip(decoded, (want, got) => (want, got)).ToList().ForEach(line => Check.Equal(string.Join(" ", line.want), line.got));
        Check.Equal(lines.Count, decoded.Count);
    }

    /// <summary>It has more animations than can be numbered, and more frames than a sequence number counts.</summary>
    [Test]
    private static void EveryAgentEndsOnItsLastStanceOverABadPath()
    {
        var (random, sender, reader, buffer) = (new Random(1), new StanceSender(), new StanceReader(), new byte[StanceFrame.MaxBytes]);
        OutgoingStance[] agents = [.. Enumerable.Range(0, 40).Select(place => new OutgoingStance((uint)(place * place * 1000), new StanceState()) { MaySend = true })];
        var got = new Dictionary<(uint, int), (long Frame, StanceValue Value)>();
        var underway = new List<(ulong Packet, byte[] Frame)>();
        ulong packet = 0;
        for (uint tick = 0; tick < 50_000; tick++)
        {
            for (int i = 0; i < 4 && tick < 49_000; i++)
            {
                var (agent, parts) = (agents[random.Next(agents.Length)], (Parts)random.Next(1, 8));
                var channel = new AnimationChannel(random.Next(random.Next(2) == 0 ? 20 : 20_000), (float)random.NextDouble(), ulong.MaxValue);
                agent.State.Set(parts, new Stance { OffHand = random.Next(5), Channel0 = channel, Channel1 = channel }, tick - (uint)random.Next(9));
                sender.Change(agent, parts);
            }
            sender.Allow(Math.Min(sender.Wanted(tick, paused: false), random.Next(400)));
            for (int size = sender.Fill(packet, buffer, 0, 64); size > 0; size = sender.Fill(packet, buffer, 0, 64))
            {
                underway.Add((packet++, [.. buffer.Take(size)]));
            }
            while (underway.Count > (tick < 49_000 ? 8 : 0))
            {
                int place = random.Next(underway.Count);
                bool arrives = random.Next(5) > 0;
                Check.That(!arrives || reader.TryRead(new(underway[place].Frame)), "reading a frame");
                foreach (var change in reader.Changes.Where(change => arrives && reader.Sequence > (got.TryGetValue((change.Agent, change.Part), out var old) ? old.Frame : 0)))
                {
                    got[(change.Agent, change.Part)] = (reader.Sequence, change.Value);
                }
                sender.Settle(underway[place].Packet, arrives);
                underway.RemoveAt(place);
            }
        }
        Check.That(packet > 1 << 16 && sender.Wanted(0, paused: false) == 0, $"coming to rest after {packet} frames");
        Array.ForEach(agents, agent => Check.Same([agent.State[0], agent.State[1], agent.State[2]], Enumerable.Range(0, Part.Count).Select(part => got[(agent.Index, part)].Value)));
    }

    [Test]
    private static void AnAnimationIsSpeltOutUntilItAndItsTimingHaveArrived()
    {
        var (sender, buffer) = (new StanceSender(), new byte[StanceFrame.MaxBytes]);
        var agent = new OutgoingStance(0, new StanceState()) { MaySend = true };
        bool SpellsOut(bool delivered)
        {
            sender.Change(agent, Parts.Channel1);
            sender.Allow(sender.Wanted(0, paused: false));
            int sizeBytes = sender.Fill(0, buffer, 0, buffer.Length);
            sender.Settle(0, delivered);
            return sizeBytes > 20;
        }
        Check.Same([true, true, false], [SpellsOut(false), SpellsOut(true), SpellsOut(true)]);
        agent.Learn(1, new Timing(900, Loops: false));
        Check.Same([true, false], [SpellsOut(true), SpellsOut(true)]);
        sender.Restart();
        Check.That(SpellsOut(true), "spelling it out on a new connection");
    }

    [Test]
    private static void TimingIsLearntFromProgress()
    {
        Check.Equal(new Timing(800, Loops: false), Watch(atMs => Math.Min(0.1 + atMs / 800.0, 1)));
        Check.Equal(new Timing(800, Loops: true), Watch(atMs => (0.9 + atMs / 800.0) % 1));
        Check.Equal(default, Watch(_ => 0.5));
    }

    [Test]
    private static void NothingIsTimedAcrossAStall() =>
        Check.Equal(new Timing(800, Loops: false), Watch(atMs => Math.Min((atMs < 100 ? atMs : atMs - 1000) / 800.0, 1), hasFrame: atMs => atMs is < 100 or >= 1100));

    [Test]
    private static void ProgressIsDerivedFromTiming()
    {
        var value = new StanceValue { Start = 16 };
        float After(double elapsedS, ushort durationMs, bool loops) => (value with { Timing = new(durationMs, loops) }).ChannelAfter(elapsedS).Progress;
        Check.Same([0.25f, 0.25f, 0.75f, 1, 0.5f], [After(9, 0, false), After(-1, 2000, false), After(1, 2000, false), After(9, 2000, false), After(4.5, 2000, true)]);
    }

    /// <summary>The C# end of mutation_test.go: for each frame in hex, its sequence number and its changes.</summary>
    [Peer]
    private static void ReadDamagedStances(string[] _)
    {
        var reader = new StanceReader();
        while (Console.ReadLine() is { } line)
        {
            bool wellFormed = reader.TryRead(new(Vectors.Bytes(line)));
            Console.Write(wellFormed ? $"{reader.Sequence}{string.Concat(reader.Changes.Select(change => $"; {Words(change)}"))}\n" : "refused\n");
        }
    }

    private static string Words(StanceChange change)
    {
        var (agent, part, v) = change;
        return part == Part.Hands
            ? $"hands {agent} {v.Began} {v.MainHand} {v.OffHand}"
            : $"channel {agent} {part} {v.Began} {v.Start} {v.Animation.Index.ToString(CultureInfo.InvariantCulture)} {v.Animation.Flags} {v.Timing.DurationMs} {(v.Timing.Loops ? "true" : "false")}";
    }

    /// <summary>Plays an animation for three seconds, with a frame every 10 ms.</summary>
    private static Timing Watch(Func<int, double> progressAt, Func<int, bool>? hasFrame = null)
    {
        var (watch, frames) = (default(AnimationWatch), new FramePace());
        foreach (int atMs in Enumerable.Range(0, 300).Select(frame => 10 * frame).Where(hasFrame ?? (_ => true)))
        {
            var now = TimeSpan.FromHours(1) + TimeSpan.FromMilliseconds(atMs);
            ushort progress = new AnimationChannel(0, (float)progressAt(atMs), 0).ProgressSteps;
            if (!watch.TryPass(progress))
            {
                watch.Observe(progress, now, frames);
            }
            frames.NoteFrame(now, TimeSpan.FromMilliseconds(33));
        }
        return watch.Known;
    }
}
