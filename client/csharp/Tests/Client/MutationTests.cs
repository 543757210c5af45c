using System.Globalization;
using System.Text;
using BattleSync.Discovery;
using BattleSync.Motion;
using BattleSync.Stances;
using BattleSync.Tests.Game;
using BattleSync.Tests.Wire;
using BattleSync.Transport;
using W = BattleSync.Wire;

namespace BattleSync.Tests.Client;

/// <summary>Gives each decoder damaged copies of good input, from a fixed seed. BATTLESYNC_MUTATIONS sets how many.</summary>
internal static class MutationTests
{
    private static readonly int Count = int.Parse(Environment.GetEnvironmentVariable("BATTLESYNC_MUTATIONS") ?? "20000", CultureInfo.InvariantCulture);

    private static readonly byte[] Edges = [0, 1, 0x7f, 0x80, 0x90, 0x9f, 0xc0, 0xc6, 0xcb, 0xcf, 0xdc, 0xdd, 0xdf, 0xff, (byte)'\n', (byte)' ', (byte)':', (byte)'[', (byte)'#'];

    [Test]
    private static void MessagesAreRefusedOrCanBeSentOn()
    {
        var codec = new W.Codec();
        Mutate(Column("messages.txt", 2), bytesPerByte: 600, data => codec.Decode(new(data)), message =>
        {
            byte[] sent = codec.Encode(message);
            Check.Equal(Vectors.Hex(sent), Vectors.Hex(codec.Encode(codec.Decode(new(sent))!)), "the message when it is sent on again");
        });
    }

    [Test]
    private static void BatchesHoldNoMoreThanTheirBits() =>
        Mutate(Column("batches.txt", 1, "batch"), bytesPerByte: 200, bits =>
        {
            List<W.Message> events = [];
            return W.Batches.TryUnpack(new() { Bits = bits }, events) ? Tuple.Create(events.Count, bits.Length) : null;
        }, counts => Check.That(counts.Item1 <= counts.Item2 * 8 / 7));

    [Test]
    private static void StanceFramesHoldNoMoreThanTheirBitsAndNothingOutOfRange()
    {
        var reader = new StanceReader();
        byte[][] frames = Column("stances.txt", 1, "frame");
        Array.ForEach(frames, frame => reader.TryRead(new(frame)));
        Mutate(frames, bytesPerByte: 200, frame => reader.TryRead(new(frame)) ? frame : null, frame =>
        {
            Check.That(reader.Changes.Count <= frame.Length * 8 / 3);
            Check.That(reader.Changes.TrueForAll(change => change is { Agent: < Frame.IndexLimit, Value: { Start: < StanceValue.StartSteps, MainHand: <= 5, OffHand: <= 5 } }));
        });
    }

    [Test]
    private static void DiscoveredTextIsFitToShow() =>
        Mutate(Column("discovery.txt", 2), bytesPerByte: 10, data => DiscoveryPackets.ReadAnswer(data, data.Length), answer =>
            Check.That(W.TextRules.IndexOfForbidden(answer.Name + answer.Release, allowTabs: false) < 0 && JoinString.Parse($"host:{answer.GamePort}#{answer.Fingerprint}").Port > 0));

    [Test]
    private static void AHashInAJoinStringAlwaysPinsAKey() =>
        Mutate(Texts("Join string: [::1]:7347#mm4pwfwuie42as6xtn2oqt3l", "host:1", "::1", "192.0.2.1#MM4PWFWUIE42AS6XTN2OQT3L"), bytesPerByte: 100,
            Parsing(text => Tuple.Create(text, JoinString.Parse(text))), parsed =>
            {
                var (text, join) = parsed;
                Check.That(join.Host.Length > 0 && join.Port is > 0 and <= ushort.MaxValue && text.Contains("#") == (join.Fingerprint?.Length == ServerKey.FingerprintLength));
            });

    [Test]
    private static void AnIdentityThatIsReadCanBeSaved() =>
        Mutate(Texts(PlayerIdentity.Import("secret 0123 abc").WithSession("server", [1, 2]).WithClaim("server", "oak \u00e9", [3]).WithClaim("other", "", [4]).Export()), bytesPerByte: 200,
            Parsing(PlayerIdentity.Import), identity => Check.Equal(identity.Export(), PlayerIdentity.Import(identity.Export()).Export()));

    /// <summary>What decodes goes on through the links to a game, as do damaged frames.</summary>
    [Test]
    private static void NothingReachesTheGameAsAnException()
    {
        var (random, invented, codec) = (new Random(1), new RandomMessages(seed: 1, smallNumbers: true), new W.Codec());
        byte[][] golden = Column("messages.txt", 2, "both"), frames = Column("movement.txt", 1, "frame"), batches = Column("batches.txt", 1, "batch");
        byte[][] stances = Column("stances.txt", 1, "frame");
        int spawned = 0, restanced = 0;
        for (int life = 0; life < Count / 500; life++)
        {
            using var offline = new OfflineGame();
            var game = new Watcher();
            var battle = offline.Seat.Enter(game, [new object()]);
            for (int step = 0; step < 500; step++)
            {
                byte[] data = random.Next(8) switch
                {
                    0 => codec.Encode(new W.Batch { Bits = Damage(batches, random) }),
                    1 => Damage(golden, random),
                    2 => Damage([codec.Encode(OfflineGame.Spawn((uint)random.Next(8), 1))], random),
                    _ => Damage([codec.Encode(invented.Next())], random),
                };
                byte[] frame = Damage(random.Next(2) == 0 ? frames : stances, random);
                // A frame of two bytes an agent has each of them expected, with a track.
                WithinAllowance(data, 4000 * (data.Length + frame.Length) + (256 << 10), () =>
                {
                    if (codec.Decode(new(data)) is { } message and not W.Result)
                    {
                        offline.Client.Link.Take(message);
                        offline.Scene.Take(message);
                    }
                    offline.Scene.Receive(new ArraySegment<byte>(frame), Clock.Now);
                    offline.Client.Poll();
                    battle.Update();
                });
            }
            spawned += game.Spawned;
            restanced += game.Restanced;
        }
        Check.That(spawned > Count / 500 && restanced > Count / 500, "reaching the game");
    }

    /// <summary>The C# end of mutation_test.go: for each frame in hex, the samples that it makes the newest.</summary>
    [Peer]
    private static void ReadDamagedFrames(string[] _)
    {
        var (frames, tracks) = (new FrameReader(), Enumerable.Range(0, 64).Select(_ => new Track()).ToArray());
        while (Console.ReadLine() is { } line)
        {
            var frame = new ArraySegment<byte>(Vectors.Bytes(line));
            for (frames.Open(frame); frames.MoveNext();)
            {
            }
            if (frames.IsMalformed)
            {
                Console.Write("refused\n");
                continue;
            }
            frames.Open(frame);
            var words = new StringBuilder($"{frames.Tick} {frames.RestingThrough} {frames.LagTicks}");
            while (frames.MoveNext())
            {
                var track = tracks[frames.Agent % tracks.Length];
                words.Append(frames.ApplyTo(track, out bool isNewest) ? $"; {frames.Agent}" : "; no baseline");
                if (isNewest && track.TryFind(frames.UpdateTick, out var s))
                {
                    words.Append(FormattableString.Invariant(
                        $" {s.Tick} [{s.X} {s.Y} {s.Z}] [{s.VelocityX} {s.VelocityY} {s.VelocityZ}] {s.Yaw} {s.YawRate} {s.Pitch} {s.MoveYaw} [{s.InputX} {s.InputY}] {s.Flags} {s.Epoch}"));
                }
            }
            Console.Write(words.Append('\n').ToString());
        }
    }

    /// <summary>Reading must give null for what it refuses. Some of the copies must be refused, and some not.</summary>
    private static void Mutate<T>(byte[][] originals, int bytesPerByte, Func<byte[], T?> read, Action<T> check) where T : class
    {
        var (random, accepted) = (new Random(1), 0);
        read(originals[0]); // static tables are made once
        for (int i = 0; i < Count; i++)
        {
            byte[] data = Damage(originals, random);
            T? value = null;
            WithinAllowance(data, bytesPerByte * data.Length + (32 << 10), () => value = read(data));
            if (value is not null)
            {
                accepted++;
                WithinAllowance(data, long.MaxValue, () => check(value));
            }
        }
        Check.That(accepted > Count / 100 && accepted < Count, $"accepting {accepted} of {Count}");
    }

    /// <summary>Names the input in any failure. Only .NET can count allocations.</summary>
    private static void WithinAllowance(byte[] input, long allowedBytes, Action work)
    {
        try
        {
            long before = AllocatedBytes();
            work();
            long spentBytes = AllocatedBytes() - before;
            Check.That(spentBytes <= allowedBytes, $"allocating {spentBytes} bytes");
        }
        catch (Exception failure)
        {
            throw new InvalidOperationException($"for {Vectors.Hex(input.Take(2000))}", failure);
        }
    }

    private static long AllocatedBytes() =>
#if NET
        GC.GetAllocatedBytesForCurrentThread();
#else
        0;
#endif

    private static byte[] Damage(byte[][] originals, Random random)
    {
        List<byte> data = [.. originals[random.Next(originals.Length)]];
        for (bool again = true; again && data.Count > 0; again = random.Next(3) == 0)
        {
            int at = random.Next(data.Count), size = random.Next(1, Math.Min(data.Count - at, 16) + 1);
            byte[] other = originals[random.Next(originals.Length)];
            Action[] changes =
            [
                () => data[at] ^= (byte)(1 << random.Next(8)), () => data[at] = (byte)random.Next(256), () => data[at] = Edges[random.Next(Edges.Length)],
                () => data[at] += (byte)random.Next(-2, 3), () => data.RemoveRange(at, size), () => data.RemoveRange(at, data.Count - at),
                () => data.InsertRange(at, other.Skip(random.Next(other.Length)).Take(size)),
            ];
            changes[random.Next(changes.Length)]();
        }
        return [.. data];
    }

    private static byte[][] Column(string file, int column, string? kind = null) =>
        [.. Vectors.Read(file).Where(line => line.Length > column && (kind ?? line[0]) == line[0]).Select(line => Vectors.Bytes(line[column])).Where(data => data.Length < 4000)];

    private static byte[][] Texts(params string[] texts) => [.. texts.Select(Encoding.UTF8.GetBytes)];

    /// <summary>Text is refused with a FormatException, and no other.</summary>
    private static Func<byte[], T?> Parsing<T>(Func<string, T> parse) where T : class => data =>
    {
        try
        {
            return parse(Encoding.UTF8.GetString(data));
        }
        catch (FormatException)
        {
            return null;
        }
    };

    private sealed class Watcher : BattleHandler<object>
    {
        public int Spawned { get; private set; }

        public int Restanced { get; private set; }

        public override Recruit<object> Describe(object agent) => new() { Health = 1 };

        public override Pose ReadPose(object agent) => default;

        public override object Spawn(AgentInfo info, object? mount) => ++Spawned;

        public override void Show(object agent, in Pose pose) =>
            Check.That(Math.Abs(pose.Position.X + pose.Position.Y + pose.Position.Z + pose.Yaw + pose.Pitch) < 1e9, "showing a finite pose");

        public override void SetStance(object agent, in Stance stance)
        {
            Restanced++;
            Check.That(stance is { MainHand: null or < 5, OffHand: null or < 5, Channel0.Progress: >= 0 and <= 1, Channel1.Progress: >= 0 and <= 1 }, "telling a stance that can be");
        }

        public override void SetHealth(object agent, int health)
        {
        }

        public override void Remove(object agent, Fate fate)
        {
        }

        public override void TakeOver(object agent)
        {
        }

        public override void HandOver(object agent)
        {
        }
    }
}
