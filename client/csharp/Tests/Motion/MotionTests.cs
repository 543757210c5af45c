using System.Globalization;
using BattleSync.Motion;
using BattleSync.Tests.Game;

namespace BattleSync.Tests.Motion;

internal static class MotionTests
{
    [Test]
    private static void FramesDecodeAsInTheVectors()
    {
        var (lines, receiver, decoded) = (Vectors.Read("movement.txt"), new Receiver(), new List<string>());
        foreach (string[] frame in lines.Where(line => line[0] == "frame"))
        {
            var samples = receiver.Take(Vectors.Bytes(frame[1]));
            decoded.Add($"frame {frame[1]} {receiver.Frames.Tick} {receiver.Frames.RestingThrough} {receiver.Frames.LagTicks}");
            decoded.AddRange(samples.Select(news => $"sample {Words(news.Agent, news.Sample)}"));
        }
        lines.Zip(decoded, (want, got) => (want, got)).ToList().ForEach(line => Check.Equal(string.Join(" ", line.want), line.got));
        Check.Equal(lines.Count, decoded.Count);
    }

    [Test]
    private static void ARestCostsNothingAndIsVouchedForUntilItEnds()
    {
        var (sender, receiver, buffer) = (new Sender(30, everySample: false), new Receiver(), new byte[1200]);
        var agent = sender.Add(0, new Sample { Tick = 1 });
        int Send(uint tick, bool arrives)
        {
            sender.Allow(sender.Rank(tick, []));
            int size = sender.Fill(tick, buffer, 0, buffer.Length);
            _ = size > 0 && receiver.Frames.Open(new ArraySegment<byte>(buffer, 0, size));
            sender.Settle(tick, arrives);
            return size;
        }
        Check.That(Send(1, true) > 0);
        for (uint tick = 2; tick < 100; tick++)
        {
            agent.Set(new Sample { Tick = tick });
            Check.Equal(0, Send(tick, true), "what a rest takes");
        }
        sender.SendHeader();
        Check.That(Send(100, true) > 0 && receiver.Frames.RestingThrough == 100);
        agent.Set(new Sample { Tick = 101, X = 50, VelocityX = 200 });
        Check.That(Send(101, false) > 0 && Send(102, false) > 0 && receiver.Frames.RestingThrough == 100, "not vouching for a rest that has ended");
    }

    /// <summary>Takes "frame BYTES" and "show AGENT TICK FRACTION" lines, and answers the second with a pose.</summary>
    [Peer]
    private static void ShowMovement(string[] args)
    {
        var (receiver, curve, shownAgent) = (new Receiver(), default(Curve), -1.0);
        while (Console.ReadLine()?.Split(' ') is { } words)
        {
            if (words[0] == "frame")
            {
                receiver.Take(Vectors.Bytes(words[1]));
                shownAgent = -1;
                continue;
            }
            double[] numbers = [.. words.Skip(1).Select(word => double.Parse(word, CultureInfo.InvariantCulture))];
            var at = new Moment((uint)numbers[1], numbers[2]);
            if (numbers[0] != shownAgent || !curve.Covers(at.Tick))
            {
                Check.That(receiver.Track((uint)(shownAgent = numbers[0])).TryFitCurve(at.Tick, ref curve) && curve.Covers(at.Tick));
            }
            var pose = curve.At(at);
            Console.WriteLine(FormattableString.Invariant(
                $"{pose.Position.X} {pose.Position.Y} {pose.Position.Z} {pose.Yaw} {pose.Pitch} {pose.MoveYaw} {pose.InputX} {pose.InputY} {pose.Flags}"));
        }
    }

    /// <summary>Uploads a drill at 47 frames a second, with so many bytes a tick and perhaps an agent that leaps through every value. It prints what it sets, and the frames that arrive.</summary>
    [Peer]
    private static void UploadMovement(string[] args)
    {
        const uint firstTick = uint.MaxValue - 100, leaper = 1 << 29;
        var (random, sender, buffer, output) = (new Random(1), new Sender(30, everySample: false), new byte[1150], new System.Text.StringBuilder());
        var (resamplers, streams, flying) = (new Dictionary<uint, Resampler>(), new Dictionary<uint, Outgoing>(), new Queue<(ulong Packet, uint Tick, bool Arrives)>());
        ulong packet = 0;
        for (double ticks = 0, lastTick = -1; ticks < 300; ticks += 30.0 / 47)
        {
            var now = new Moment(firstTick + (uint)ticks, ticks % 1);
            for (uint agent = 0; agent < 250; agent++)
            {
                resamplers[agent] = resamplers.TryGetValue(agent, out var resampler) ? resampler : new Resampler();
                if (resamplers[agent].Add(Drill.PoseOf(agent, ticks / 30), now, out var sample))
                {
                    Set(agent, sample);
                }
            }
            if (lastTick == (lastTick = Math.Floor(ticks)))
            {
                continue;
            }
            if (args[1] == "true")
            {
                Set(leaper, WildSample(random, now.Tick));
            }
            while (flying.Count > 0 && now.Tick.Since(flying.Peek().Tick) > 3)
            {
                sender.Settle(flying.Peek().Packet, flying.Dequeue().Arrives);
            }
            sender.Rank(now.Tick, []);
            sender.Allow(int.Parse(args[0], CultureInfo.InvariantCulture));
            while (sender.Fill(++packet, buffer, 0, buffer.Length) is > 0 and var size)
            {
                flying.Enqueue((packet, now.Tick, now.Tick % 17 > 0));
                output.Append(flying.Last().Arrives ? $"frame {Vectors.Hex(buffer.Take(size))}\n" : "");
            }
        }
        Console.Write(output);

        void Set(uint agent, Sample sample)
        {
            streams[agent] = streams.TryGetValue(agent, out var stream) ? stream : sender.Add(agent, sample);
            streams[agent].Set(sample);
            output.Append("set ").Append(Words(agent, sample)).Append('\n');
        }
    }

    private static Sample WildSample(Random random, uint tick)
    {
        int Any() => (random.Next() << 1 ^ random.Next()) >> random.Next(32);
        var sample = new Sample { Tick = tick, X = Any(), Y = Any(), Z = Any(), VelocityX = (short)Any(), VelocityY = (short)Any(), VelocityZ = (short)Any() };
        (sample.Yaw, sample.YawRate, sample.Pitch, sample.MoveYaw) = ((ushort)(Any() & 511), (sbyte)Any(), (sbyte)Any(), (byte)Any());
        (sample.InputX, sample.InputY, sample.Flags, sample.Epoch) = ((sbyte)Any(), (sbyte)Any(), (ushort)Any(), (byte)Any());
        if (sample.IsRiding || random.Next(3) == 0)
        {
            sample.Ride(default);
        }
        return sample;
    }

    private static string Words(uint agent, Sample s) =>
        $"{agent} {s.Tick} {s.X} {s.Y} {s.Z} {s.VelocityX} {s.VelocityY} {s.VelocityZ} {s.Yaw} {s.YawRate} {s.Pitch} {s.MoveYaw} {s.InputX} {s.InputY} {s.Flags} {s.Epoch}";

    private sealed class Receiver
    {
        private readonly Dictionary<uint, Track> tracks = [];

        public FrameReader Frames { get; } = new();

        public Track Track(uint agent) => tracks.TryGetValue(agent, out var track) ? track : tracks[agent] = new Track();

        public List<(uint Agent, Sample Sample)> Take(byte[] frame)
        {
            var samples = new List<(uint, Sample)>();
            for (Frames.Open(new ArraySegment<byte>(frame)); Frames.MoveNext();)
            {
                Check.That(Frames.ApplyTo(Track(Frames.Agent), out _), "finding the baseline");
                Track(Frames.Agent).TryFind(Frames.UpdateTick, out var sample);
                samples.Add((Frames.Agent, sample));
            }
            Check.That(!Frames.IsMalformed);
            return samples;
        }
    }
}
