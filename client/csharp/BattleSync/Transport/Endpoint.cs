using System.Net;
using System.Threading;
using BattleSync.Ways;

namespace BattleSync.Transport;

/// <summary>Owns a socket and the thread that reads it, and routes datagrams to connections and handshakes. It is thread-safe.</summary>
internal sealed class Endpoint : IDisposable
{
    private readonly TimeSpan timeout;
    private readonly Thread reader;
    private readonly object gate = new();
    private readonly Dictionary<uint, Inbox> inboxes = [];
    private readonly List<Dialer> dialers = [];

    /// <param name="servers">The addresses that may be dialled.</param>
    /// <param name="timeout">The silence that ends a connection. Zero means five seconds.</param>
    /// <exception cref="System.Net.Sockets.SocketException">No socket could be opened.</exception>
    public Endpoint(IPEndPoint[] servers, TimeSpan timeout)
    {
        this.timeout = timeout > TimeSpan.Zero ? timeout : TransportLimits.DefaultTimeout;
        Socket = UdpSocket.ToReach(servers);
        reader = new Thread(() => Socket.ReadAll(new byte[Envelope.MaxDatagramBytes + 1], (datagram, size) => Take(datagram, size, Clock.Now))) { Name = "BattleSync reader", IsBackground = true };
        reader.Start();
    }

    public UdpSocket Socket { get; }

    /// <summary>Is the one that probes from this socket, if there is one.</summary>
    public Route? Route { private get; set; }

    /// <summary>
    /// Connects, says hello, and gives the server's first message. It blocks, and repeats the whole handshake
    /// until its patience ends, so hello may be called more than once.
    /// </summary>
    /// <exception cref="DialException">The server is silent, is the wrong one, or said goodbye.</exception>
    /// <exception cref="OperationCanceledException">It was cancelled, or the endpoint disposed.</exception>
    public Connection Dial(Route route, Func<Connection, byte[]> hello, TimeSpan patience, CancellationToken cancel, out byte[] reply)
    {
        var dialer = new Dialer(this, route, patience, cancel);
        lock (gate)
        {
            dialers.Add(dialer);
        }
        try
        {
            return dialer.Dial(hello, out reply);
        }
        finally
        {
            lock (gate)
            {
                dialers.Remove(dialer);
            }
        }
    }

    /// <summary>Makes a connection, and routes to it until it has finished. Returns null if its ID is taken.</summary>
    public Connection? Open(Agreement agreement, Route route, Candidate way)
    {
        uint id = agreement.ConnectionId;
        var follower = new Follower(route, way);
        var connection = new Connection(agreement, timeout, Clock.Now, follower.Send) { Follower = follower };
        lock (gate)
        {
            if (!inboxes.ContainsKey(id))
            {
                inboxes.Add(id, connection.Inbox);
                connection.Finished += () => Forget(id);
                return connection;
            }
        }
        connection.Drop();
        return null;
    }

    /// <summary>Closes the socket, with no goodbyes, and waits briefly for the reader to end.</summary>
    public void Dispose()
    {
        Socket.Dispose();
        WakeDialers();
        Route?.Wake();
        if (Thread.CurrentThread != reader)
        {
            reader.Join(TimeSpan.FromSeconds(1));
        }
    }

    public void WakeDialers()
    {
        lock (gate)
        {
            dialers.ForEach(dialer => dialer.Wake());
        }
    }

    /// <summary>Passes a datagram to whatever waits for it.</summary>
    public void Take(byte[] datagram, int size, TimeSpan arrived)
    {
        switch ((DatagramType)datagram[0])
        {
            case DatagramType.Sealed when size >= Envelope.EmptyBytes:
            case DatagramType.Reset when Envelope.IsReset(datagram, size):
                Inbox? inbox;
                lock (gate)
                {
                    inboxes.TryGetValue(LittleEndian.Read32(datagram, Envelope.ConnectionIdAt), out inbox);
                }
                inbox?.Put(datagram, size, arrived);
                break;
            case DatagramType.Cookie or DatagramType.Response or DatagramType.WrongVersion or DatagramType.Challenge or DatagramType.Answer when size >= Handshake.HeaderBytes:
                Route?.Offer(datagram, size);
                lock (gate)
                {
                    foreach (Dialer dialer in dialers)
                    {
                        dialer.Offer(datagram, size);
                    }
                }
                break;
        }
    }

    private void Forget(uint id)
    {
        lock (gate)
        {
            inboxes.Remove(id);
        }
    }
}
