using System.Diagnostics.CodeAnalysis;
using BattleSync.Crypto;

namespace BattleSync.Transport;

/// <summary>
/// The client's end of a sealed link: two reliable lanes, unreliable messages and a state stream, all paced and acknowledged. It has no thread.
/// Its owner, one thread at a time, calls Receive, TryTakeMessage and Flush.
/// </summary>
[SuppressMessage("Design", "CA1001", Justification = "It disposes of its ciphers when it ends, by its last Flush or by Abandon.")]
internal sealed partial class Connection
{
    public const int MaxUnreliableBytes = Envelope.MaxBodyBytes;

    private readonly byte[] handshakeHash;
    private readonly NoiseCipher opener;
    private readonly ReplayWindow seen = new();
    private readonly AckWriter acks = new();
    private readonly RoundTripEstimate roundTrip = new();
    private readonly Repeater repeater = new();
    private readonly SentPackets sent;
    private readonly PeerClock peerClock;
    private readonly Pacer pacer;
    private readonly PacketWriter writer;
    private readonly ReliableLane events, bulk;
    private readonly UnreliableQueue unreliableOut, unreliableIn;

    /// <param name="agreement">The keys.</param>
    /// <param name="timeout">The silence that ends it.</param>
    /// <param name="now">When its clock starts.</param>
    /// <param name="transmit">Sends so many bytes of a buffer, which it may not keep.</param>
    public Connection(Agreement agreement, TimeSpan timeout, TimeSpan now, Action<byte[], int> transmit)
    {
        (ServerKey, handshakeHash) = (agreement.ServerKey, agreement.HandshakeHash);
        this.timeout = timeout;
        lastHeardAt = now;
        opener = new(agreement.ReceiveKey, Envelope.MaxFramesBytes);
        sent = new(OnVerdict, OnFate);
        peerClock = new(now);
        pacer = new(now);
        writer = new(agreement, now, acks, sent, pacer, transmit);
        var pool = new PiecePool();
        (events, bulk) = (new(FrameType.Events, pool), new(FrameType.Bulk, pool));
        (unreliableOut, unreliableIn) = (new(pool), new(pool));
    }

    public ServerKey ServerKey { get; }

    public Inbox Inbox { get; } = new();

    public Ways.Follower? Follower { private get; init; }

    /// <summary>With none, state frames are acknowledged and dropped.</summary>
    public IStateStream? State { private get; set; }

    /// <summary>Leaves packets with state frames unacknowledged, so that the server builds on none that came before its reader.</summary>
    public bool RefusesState { private get; set; }

    /// <summary>Is called on the reader thread when datagrams begin to wait, or at once if some do. It must not block or throw.</summary>
    public Action? Arrived
    {
        set => Inbox.Listen(value);
    }

    /// <summary>Lets the reliable lanes exceed the budget, as far as the path allows.</summary>
    public bool Bursting
    {
        set => pacer.Bursting = value;
    }

    /// <summary>Smoothed, and without the time that the server held its acks.</summary>
    public TimeSpan RoundTrip => roundTrip.Smooth;

    /// <summary>Gives the server's connection clock.</summary>
    public ClockOffset PeerClockOffset => peerClock.Offset;

    /// <inheritdoc cref="Pacer.LookaheadBytes"/>
    public int LookaheadBytes => pacer.LookaheadBytes;

    /// <summary>Is for a connection that does not work in ticks.</summary>
    public void SetTransfer(Transfer transfer) => pacer.SetTransfer(transfer);

    /// <summary>Shows knowledge of a stretched password on this connection, and is worthless on any other.</summary>
    public byte[] ProvePassword(byte[] stretched) => Hashes.Hmac(stretched, handshakeHash);

    /// <summary>Caps all that it sends, headers included. With 0, only the path does.</summary>
    public void SetBudget(int kbps) => pacer.SetBudget(kbps);

    /// <summary>Says that one end reads or flushes only once in each period, so that acks come later and credit must last longer.</summary>
    public void SetTick(TimeSpan period)
    {
        pacer.SetTick(period);
        roundTrip.Tick = period;
    }

    /// <summary>Queues a copy, unless it is closing. Too much on a reliable lane ends it; an empty or oversized unreliable message is dropped.</summary>
    public void Send(Lane lane, byte[] message)
    {
        if (Ending != Ending.None || closing != Closing.No)
        {
            return;
        }
        if (lane == Lane.Unreliable)
        {
            unreliableOut.Add(new(message));
        }
        else if (message.Length > TransportLimits.BacklogBytes - Backlog(lane))
        {
            End(Ending.Backlog);
        }
        else
        {
            Reliable(lane).Write(message);
        }
    }

    /// <summary>Returns the bytes that wait to be sent, or sent again.</summary>
    public int Backlog(Lane lane) => lane == Lane.Unreliable ? unreliableOut.FramedBytes : Reliable(lane).Sender.BacklogBytes;

    /// <summary>Whether the peer has acknowledged all of a reliable lane.</summary>
    public bool HasDelivered(Lane lane) => Reliable(lane).Sender.AllDelivered;

    /// <summary>The message is valid until the next call. What arrived before the end can still be taken after it.</summary>
    public bool TryTakeMessage(Lane lane, out ArraySegment<byte> message)
    {
        if (lane == Lane.Unreliable)
        {
            return unreliableIn.TryTake(out message);
        }
        bool taken = Reliable(lane).TryRead(out message);
        if (Reliable(lane).IsMisframed)
        {
            End(Ending.Protocol);
        }
        return taken;
    }

    private ReliableLane Reliable(Lane lane) => lane == Lane.Events ? events : bulk;
}
