using BattleSync.Crypto;
using BattleSync.Transport;

namespace BattleSync.Tests.Transport;

/// <summary>Nothing from the network may throw, hang or pile up.</summary>
internal static class TransportBadInputTests
{
    [Test]
    private static void ForgeriesAndReplaysChangeNothing()
    {
        using var server = new RogueServer();
        var random = new Random(1);
        byte[] genuine = server.Seal(Frame(FrameType.Unreliable, [42]));
        for (int i = 0; i < 3000; i++)
        {
            byte[] forged = i % 2 == 0 ? Mutate(genuine, random) : Noise(random, random.Next(1300));
            if (!forged.SequenceEqual(genuine))
            {
                server.Deliver(forged);
            }
        }
        Check.That(!server.Client.HasHeard);
        server.Deliver(genuine);
        server.Deliver(genuine);
        Check.That(server.Client.TryTakeMessage(Lane.Unreliable, out _) && !server.Client.TryTakeMessage(Lane.Unreliable, out _));
    }

    [Test]
    private static void AuthenticNonsenseIsSurvived()
    {
        var random = new Random(2);
        List<byte[]> samples = [.. Vectors.Read("packets.txt").Select(line => Vectors.Bytes(line[4]))];
        int messages = 0;
        for (int life = 0; life < 60; life++)
        {
            using var server = new RogueServer();
            Connection client = server.Client;
            client.State = new CountingStream(50);
            for (int step = 0; step < 500 && client.Ending == Ending.None; step++)
            {
                byte[] frames = random.Next(8) switch
                {
                    0 => Mutate(samples[random.Next(samples.Count)], random),
                    1 => Frame((FrameType)random.Next(12), Noise(random, random.Next(40))),
                    2 or 3 => Ack(server.Heard - random.Next(-2, 20), random),
                    4 when random.Next(2) == 0 => Mutate(Repeat((uint)random.Next(-1, step / 16 + 3), [1, 7]), random),
                    _ => Segment(random, step / 16),
                };
                // A goodbye would end most lives early.
                server.Send(frames.FirstOrDefault() == (byte)FrameType.Goodbye && life > 5 ? [] : frames);
                client.Send((Lane)random.Next(3), new byte[random.Next(600)]);
                while (client.TryTakeMessage((Lane)random.Next(3), out _))
                {
                    messages++;
                }
                server.Now += Clock.Micros(random.Next(20_000));
                client.Flush(server.Now);
                Check.That(client.NextFlush(server.Now) <= server.Now + TransportLimits.DefaultTimeout && client.RoundTrip >= TimeSpan.Zero);
            }
        }
        Check.That(messages > 1000, "reaching the messages");
    }

    [Test]
    private static void AnOversizedOrEndlessLengthEndsTheConnection()
    {
        foreach (string prefix in new[] { "81808002", "ffffffffffffffffffff", "8080808080" })
        {
            using var server = new RogueServer();
            server.Send(Push(0, Vectors.Bytes(prefix)));
            Check.That(!server.Client.TryTakeMessage(Lane.Events, out _));
            Check.Equal(Ending.Protocol, server.Client.Ending, prefix);
        }
    }

    [Test]
    private static void ARepeatStandsInForItsSegmentOnce()
    {
        using var server = new RogueServer();
        server.Send(Push(1, [1, 8]));
        server.Send(Repeat(0, [1, 7]));
        server.Send(Repeat(1, [1, 9]));
        server.Send(Push(0, [1, 9]));
        server.Send(Repeat(1 << 20, [1, 9]));
        var messages = new List<byte>();
        while (server.Client.TryTakeMessage(Lane.Events, out var message))
        {
            messages.AddRange(message);
        }
        Check.Same<byte>([7, 8], messages);
    }

    [Test]
    private static void AMalformedRepeatIsNotAcknowledged()
    {
        bool IsAcknowledged(byte[] frame)
        {
            using var server = new RogueServer();
            server.Send(frame);
            server.Client.Flush(server.Now + TransportLimits.AckDelay);
            return server.Heard > 0;
        }
        Check.That(IsAcknowledged(Repeat(0, [0])) && IsAcknowledged(Repeat(0, new byte[KcpHeader.MaxDataBytes])));
        byte[][] malformed = [Frame(FrameType.Repeat, []), Frame(FrameType.Repeat, [0, 0, 0]), Repeat(0, []), Repeat(0, new byte[KcpHeader.MaxDataBytes + 1])];
        Check.Same([false, false, false, false], malformed.Select(IsAcknowledged));
    }

    [Test]
    private static void WhatIsNotReadDoesNotPileUp()
    {
        using var server = new RogueServer();
        byte[] piece = new byte[KcpHeader.MaxDataBytes];
        long before = GC.GetTotalMemory(true);
        server.Send(Push(0, Vectors.Bytes("80808002"))); // declares the largest message
        Check.That(!server.Client.TryTakeMessage(Lane.Events, out _) && server.Client.Ending == Ending.None);
        for (uint sequence = 1; sequence < 4000; sequence++)
        {
            server.Send(Push(sequence, piece));
            server.Send(Repeat(sequence + 1, piece));
            server.Send(Frame(FrameType.Unreliable, piece));
        }
        long grownBytes = GC.GetTotalMemory(true) - before;
        Check.That(grownBytes < 3 << 20, $"growing by {grownBytes} bytes");
    }

    [Test]
    private static void SpoiltHandshakeRepliesAgreeOnNothing()
    {
        var random = new Random(3);
        for (int i = 0; i < 60; i++)
        {
            byte[] cookie = TransportVectorTests.Value("cookie"), response = TransportVectorTests.Value("response");
            byte[] spoilt = i % 2 == 0 ? cookie : response;
            spoilt[spoilt.Length - 1 - random.Next(i % 2 == 0 ? 32 : 52)] ^= (byte)random.Next(1, 256);
            Handshake handshake = TransportVectorTests.Begin();
            handshake.AnswerCookie(cookie, null);
            Check.That(handshake.ReadResponse(response) is null);
        }
        byte[] zeroKey = [.. TransportVectorTests.Value("cookie").Take(25), .. new byte[32]];
        Check.Equal(Ending.Protocol, Check.Throws<DialException>(() => TransportVectorTests.Begin().AnswerCookie(zeroKey, null)).Ending);

        Handshake begun = TransportVectorTests.Begin();
        begun.AnswerCookie(TransportVectorTests.Value("cookie"), null);
        Check.That(begun.ReadResponse(new byte[TransportVectorTests.Value("response").Length]) is null, "refusing an ephemeral key of low order");
    }

    public static byte[] Noise(Random random, int size)
    {
        byte[] bytes = new byte[size];
        random.NextBytes(bytes);
        return bytes;
    }

    private static byte[] Mutate(byte[] original, Random random)
    {
        byte[] bytes = [.. original];
        for (int left = random.Next(1, 4); left > 0; left--)
        {
            bytes[random.Next(bytes.Length)] = (byte)(random.Next(2) == 0 ? random.Next(256) : -random.Next(2));
        }
        Array.Resize(ref bytes, random.Next(4) == 0 ? random.Next(bytes.Length + 8) : bytes.Length);
        return bytes;
    }

    private static byte[] Frame(FrameType type, byte[] body) => [(byte)type, (byte)body.Length, (byte)(body.Length >> 8), .. body];

    private static byte[] Frame(KcpHeader header, byte[] data)
    {
        byte[] body = [.. new byte[KcpHeader.Bytes], .. data];
        header.Write(body, 0);
        return Frame((FrameType)header.Conversation, body);
    }

    private static byte[] Push(uint sequence, byte[] data) => Frame(new KcpHeader((uint)FrameType.Events, KcpCommand.Push, 512, 0, sequence, 0, data.Length), data);

    private static byte[] Repeat(uint sequence, byte[] data)
    {
        byte[] body = [.. new byte[Repeater.SequenceBytes], .. data];
        LittleEndian.Write32(body, 0, sequence);
        return Frame(FrameType.Repeat, body);
    }

    /// <summary>Its times and mask are noise.</summary>
    private static byte[] Ack(int highest, Random random)
    {
        byte[] body = Noise(random, AckWriter.FixedBytes + random.Next(1 << random.Next(11)));
        LittleEndian.Write32(body, AckWriter.HighestAt, (uint)highest);
        return Frame(FrameType.Ack, body);
    }

    /// <summary>Its numbers are mostly near enough to be believed.</summary>
    private static byte[] Segment(Random random, int around)
    {
        uint Number() => random.Next(10) == 0 ? LittleEndian.Read32(Noise(random, 4), 0) : (uint)random.Next(-1, around + 3);
        var command = random.Next(2) == 0 ? KcpCommand.Push : (KcpCommand)random.Next(80, 86);
        byte[] data = [.. Noise(random, command == KcpCommand.Push ? random.Next(200) : 0).Select(value => (byte)(value % 130))];
        byte[] frame = Frame(new KcpHeader((uint)random.Next(3, 5), command, random.Next(1 << random.Next(17)), Number(), Number(), Number(), data.Length), data);
        return random.Next(10) == 0 ? Mutate(frame, random) : frame;
    }

    /// <summary>Has the keys, and seals whatever it is given for a connection in memory.</summary>
    private sealed class RogueServer : IDisposable
    {
        private readonly NoiseCipher cipher = new(VirtualPair.Keys(near: false).SendKey, Envelope.MaxFramesBytes);
        private uint next;

        public RogueServer() => Client = new(VirtualPair.Keys(near: true), TransportLimits.DefaultTimeout, Now, (_, _) => Heard++);

        public TimeSpan Now { get; set; } = Clock.Now;

        public Connection Client { get; }

        public int Heard { get; private set; }

        public byte[] Seal(byte[] frames)
        {
            byte[] datagram = new byte[Envelope.EmptyBytes + frames.Length];
            frames.CopyTo(datagram, Envelope.HeaderBytes);
            LittleEndian.Write32(datagram, Envelope.PacketNumberAt, next);
            cipher.Seal(next++, datagram, Envelope.HeaderBytes, frames.Length);
            return datagram;
        }

        public void Deliver(byte[] datagram)
        {
            Client.Inbox.Put(datagram, datagram.Length, Now);
            Client.Receive();
        }

        public void Send(byte[] frames) => Deliver(Seal(frames));

        public void Dispose()
        {
            Client.Drop();
            cipher.Dispose();
        }
    }
}
