using System.Net;
using System.Net.Sockets;
using System.Threading;
using System.Threading.Tasks;
using BattleSync.Transport;

namespace BattleSync.Tests.Transport;

internal static class DialTests
{
    private const string Fingerprint = "abcdefghijklmnopqrst2347";
    private static readonly TimeSpan Long = TimeSpan.FromSeconds(60);

    [Test]
    private static void JoinStringsParse()
    {
        Check.Equal("192.0.2.1", JoinString.Parse("Join string: 192.0.2.1:9").Host);
        (string Text, string Host, int Port)[] cases =
        [
            ("example.org", "example.org", 7347), (" example.org:80\n", "example.org", 80), ("192.0.2.1:65535", "192.0.2.1", 65535),
            ("::1", "::1", 7347), ("[::1]", "::1", 7347), ("[::1]:09", "::1", 9), ("2001:db8::1:80", "2001:db8::1:80", 7347),
        ];
        foreach (var (text, host, port) in cases)
        {
            JoinString plain = JoinString.Parse(text), pinned = JoinString.Parse(text.Trim() + "#" + Fingerprint.ToUpperInvariant());
            Check.Equal((host, port, null), (plain.Host, plain.Port, plain.Fingerprint));
            Check.Equal((host, port, Fingerprint), (pinned.Host, pinned.Port, pinned.Fingerprint));
        }
        foreach (string text in new[] { "", ":80", "[]", "host:", "host:0", "host:65536", "host:+1", "host:x", "#" + Fingerprint })
        {
            Check.That(Check.Throws<FormatException>(() => JoinString.Parse(text)).Message.Contains("host:port#fingerprint"), text);
        }
        foreach (string text in new[] { "host#", "host#abc", $"host#{Fingerprint}a", "host#" + Fingerprint.Replace('2', '1') })
        {
            Check.That(Check.Throws<FormatException>(() => JoinString.Parse(text)).Message.Contains("copy it again"), text);
        }
    }

    [Test]
    private static void AnyTextParsesOrIsExplained()
    {
        const string Alphabet = "[]::#.%1a \0é";
        var random = new Random(1);
        for (int i = 0; i < 3000; i++)
        {
            try
            {
                Check.That(JoinString.Parse(new([.. Enumerable.Range(0, random.Next(8)).Select(_ => Alphabet[random.Next(Alphabet.Length)])])).Port > 0);
            }
            catch (FormatException failure)
            {
                Check.That(failure.Message.Contains("should"));
            }
        }
    }

    [Test]
    private static void AddressesResolve()
    {
        Check.Same([new IPEndPoint(IPAddress.Loopback, 5)], JoinString.Parse("[::ffff:127.0.0.1]:5").Resolve());
        Check.Same([new IPEndPoint(IPAddress.IPv6Loopback, 7347)], JoinString.Parse("::1").Resolve());
        Check.Equal(IPAddress.Loopback, JoinString.Parse("localhost").Resolve()[0].Address);
        Check.Throws<SocketException>(() => JoinString.Parse("7347").Resolve());
    }

    /// <summary>With a second address the socket is of both families, if the machine has IPv6.</summary>
    [Test]
    private static void SilenceGivesAHintAboutThePort()
    {
        using Socket server = Listen(out IPEndPoint address);
        using var endpoint = new Endpoint([address, new(IPAddress.IPv6Loopback, address.Port)], TimeSpan.Zero);
        var failure = Check.Throws<DialException>(() => Dial(endpoint, address, TimeSpan.FromMilliseconds(300), CancellationToken.None));
        Check.That(failure.Ending == Ending.Timeout && failure.Message.Contains("UDP port"), failure.Message);
        Check.Equal(96, server.Receive(new byte[200]), "the probe's size");
    }

    [Test]
    private static void CancellingOrDisposingEndsADial()
    {
        using Socket server = Listen(out IPEndPoint address);
        using var endpoint = new Endpoint([address], TimeSpan.Zero);
        using var cancel = new CancellationTokenSource(50);
        Check.Throws<OperationCanceledException>(() => Dial(endpoint, address, Long, cancel.Token));
        Task disposal = Task.Delay(50).ContinueWith(_ => endpoint.Dispose(), TaskScheduler.Default);
        Check.Throws<OperationCanceledException>(() => Dial(endpoint, address, Long, CancellationToken.None));
        disposal.Wait();
        Check.Throws<OperationCanceledException>(() => Dial(endpoint, address, Long, CancellationToken.None));
    }

    /// <summary>The dial's end, by a last reply that makes sense, shows that the reader has lived through the others.</summary>
    [Test]
    private static void GarbledRepliesAreIgnored()
    {
        using Socket server = Listen(out IPEndPoint address);
        using var endpoint = new Endpoint([address], TimeSpan.Zero);
        Task<DialException> dial = Task.Run(() => Check.Throws<DialException>(() => Dial(endpoint, address, Long, CancellationToken.None)));
        var random = new Random(1);
        byte[] request = new byte[200];
        EndPoint client = new IPEndPoint(IPAddress.Loopback, 0);
        server.ReceiveFrom(request, ref client);
        for (int i = 0; i < 1000; i++)
        {
            byte[] reply = [(byte)random.Next(8), .. request.Skip(1).Take(8), .. TransportBadInputTests.Noise(random, 1 << random.Next(12))];
            int size = reply[0] == (byte)DatagramType.WrongVersion ? Math.Min(reply.Length, random.Next(13)) : random.Next(reply.Length + 1);
            server.SendTo(reply, size, SocketFlags.None, client);
        }
        while (!dial.Wait(20))
        {
            while (server.Available > 0)
            {
                server.Receive(request);
            }
            server.SendTo([(byte)DatagramType.WrongVersion, .. request.Skip(1).Take(8), 2, 0, 3, 0], client);
        }
        Check.That(dial.Result.Message.Contains("2 to 3"), dial.Result.Message);
    }

    [Test]
    private static void NoOtherSocketCanHaveTheSamePort()
    {
        using var ours = Listen(out var address);
        using var other = new Socket(AddressFamily.InterNetwork, SocketType.Dgram, ProtocolType.Udp);
        Check.Throws<SocketException>(() => other.Bind(address));
    }

    private static Socket Listen(out IPEndPoint address)
    {
        var socket = UdpSocket.Unshared(AddressFamily.InterNetwork);
        socket.ReceiveTimeout = 30_000;
        socket.Bind(new IPEndPoint(IPAddress.Loopback, 0));
        address = (IPEndPoint)socket.LocalEndPoint!;
        return socket;
    }

    private static void Dial(Endpoint endpoint, IPEndPoint server, TimeSpan patience, CancellationToken cancel) =>
        endpoint.Dial(new(endpoint, JoinString.Parse(server.ToString()), [server]), _ => [], patience, cancel, out _);
}
