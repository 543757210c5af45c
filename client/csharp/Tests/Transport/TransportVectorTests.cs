using System.Globalization;
using System.Text;
using BattleSync.Crypto;
using BattleSync.Transport;
using static BattleSync.Tests.Vectors;

namespace BattleSync.Tests.Transport;

/// <summary>Holds the client against the datagrams that the Go transport made.</summary>
internal static class TransportVectorTests
{
    private static readonly Dictionary<string, byte[]> Values = Read("handshake.txt").ToDictionary(words => words[0], words => Bytes(words[1]));

    public static byte[] Value(string name) => [.. Values[name]];

    public static Handshake Begin() => new(Value("attempt"), Value("client_ephemeral_secret"));

    [Test]
    private static void HandshakeMatches()
    {
        Handshake handshake = Begin();
        Matches("probe", handshake.Probe());
        Check.That(Handshake.Is(DatagramType.Cookie, Value("cookie")) && Handshake.Is(DatagramType.Response, Value("response")));
        Check.That(Handshake.Is(DatagramType.WrongVersion, Value("wrong_version")));
        Matches("init", handshake.AnswerCookie(Value("cookie"), Encoding.ASCII.GetString(Value("fingerprint"))));
        Agreement agreement = handshake.ReadResponse(Value("response"))!;
        Check.Equal(LittleEndian.Read32(Value("connection_id"), 0), agreement.ConnectionId);
        Matches("server_key", agreement.ServerKey.Bytes);
        Matches("server_key", X25519.PublicKey(Value("server_secret")));
        Matches("handshake_hash", agreement.HandshakeHash);
        Matches("client_to_server_key", agreement.SendKey);
        Matches("server_to_client_key", agreement.ReceiveKey);

        byte[] stretched = agreement.ServerKey.StretchPassword(Encoding.UTF8.GetString(Value("password")));
        Matches("stretched_password", stretched);
        Matches("password_proof", new Connection(agreement, TransportLimits.DefaultTimeout, Clock.Now, (_, _) => { }).ProvePassword(stretched));
        Matches("identity", Hashes.Hmac(Value("player_secret"), agreement.ServerKey.Bytes));
    }

    [Test]
    private static void PacketsOpen()
    {
        foreach (string[] line in Read("packets.txt"))
        {
            using var cipher = new NoiseCipher(Value(line[1] == "client" ? "client_to_server_key" : "server_to_client_key"), Envelope.MaxFramesBytes);
            ulong number = ulong.Parse(line[3], CultureInfo.InvariantCulture);
            byte[] datagram = Bytes(line[5]);
            int framesBytes = datagram.Length - Envelope.EmptyBytes;
            Check.Equal(number, Envelope.Expand(LittleEndian.Read32(datagram, Envelope.PacketNumberAt), number - Math.Min(number, 100)), line[0]);
            Check.That(cipher.TryOpen(number, datagram, Envelope.HeaderBytes, framesBytes), line[0]);
            Check.Equal(line[4], Hex(datagram.Skip(Envelope.HeaderBytes).Take(framesBytes)), line[0]);
        }
    }

    [Test]
    private static void ConnectionPlaysTheClientByteForByte()
    {
        Handshake handshake = Begin();
        handshake.AnswerCookie(Value("cookie"), null);
        var written = new Queue<string>();
        TimeSpan start = Clock.Now;
        var state = new TextFeed();
        var connection = new Connection(handshake.ReadResponse(Value("response"))!, TransportLimits.DefaultTimeout, start, (datagram, size) => written.Enqueue(Hex(datagram.Take(size)))) { State = state };
        connection.Send(Lane.Events, Encoding.ASCII.GetBytes("hello"));
        foreach (string[] line in Read("packets.txt"))
        {
            TimeSpan now = start + TimeSpan.FromMilliseconds(int.Parse(line[2], CultureInfo.InvariantCulture));
            if (line[0] == "feed_up")
            {
                connection.Send(Lane.Unreliable, Encoding.ASCII.GetBytes("note up"));
                state.Unsent = "feed up";
            }
            if (line[1] == "client")
            {
                connection.Flush(now);
                Check.Equal(line[5], written.Dequeue(), line[0]);
                continue;
            }
            connection.Inbox.Put(Bytes(line[5]), line[5].Length / 2, now);
            connection.Receive();
        }
        var heard = new List<string>();
        foreach (Lane lane in new[] { Lane.Events, Lane.Bulk, Lane.Unreliable })
        {
            while (connection.TryTakeMessage(lane, out var message))
            {
                heard.Add($"{lane} {Encoding.ASCII.GetString([.. message])}");
            }
        }
        Check.Same(["Events welcome", "Bulk " + string.Concat(Enumerable.Repeat("bulk", 40)), "Unreliable note down", "Unreliable !"], heard);
        Check.Same(["feed down", "2 True"], state.Log);
        Check.Equal((Ending.Goodbye, "farewell", 0), (connection.Ending, Encoding.ASCII.GetString(connection.GoodbyeReason), written.Count));
        Check.Equal(-start, connection.PeerClockOffset.At(start));
    }

    private static void Matches(string name, byte[] got) => Check.Equal(Hex(Value(name)), Hex(got), name);

    private sealed class TextFeed : IStateStream
    {
        public string Unsent { get; set; } = "";

        public List<string> Log { get; } = [];

        public int Wanted() => Unsent.Length;

        public void Allow(int bytes)
        {
        }

        public int Fill(ulong packet, byte[] buffer, int offset, int roomBytes)
        {
            int size = Encoding.ASCII.GetBytes(Unsent, 0, Unsent.Length, buffer, offset);
            Unsent = "";
            return size;
        }

        public void Settle(ulong packet, bool delivered) => Log.Add($"{packet} {delivered}");

        public bool Receive(ArraySegment<byte> payload, TimeSpan arrived)
        {
            Log.Add(Encoding.ASCII.GetString([.. payload]));
            return true;
        }
    }
}
