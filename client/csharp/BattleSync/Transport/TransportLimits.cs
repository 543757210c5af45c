namespace BattleSync.Transport;

/// <summary>The transport's deadlines, and the bounds of its queues.</summary>
internal static class TransportLimits
{
    /// <summary>More datagrams than this, waiting for one connection, are dropped.</summary>
    public const int InboxDatagrams = 256;

    /// <summary>A larger message from the server ends the connection.</summary>
    public const int MessageBytes = 4 << 20;

    /// <summary>More than this, unsent on one lane, ends the connection.</summary>
    public const int BacklogBytes = 8 << 20;

    /// <summary>So many unreliable messages may wait each way. The oldest then gives way.</summary>
    public const int WaitingUnreliable = 128;

    /// <summary>So many sent packets are remembered. The oldest beyond that counts as lost.</summary>
    public const int UnsettledPackets = 1024;

    public const int KcpWindowSegments = 512;
    public const int SocketBufferBytes = 4 << 20;

    public static readonly TimeSpan DefaultTimeout = TimeSpan.FromSeconds(5);
    public static readonly TimeSpan PingAfter = TimeSpan.FromSeconds(1);

    /// <summary>Just over a tick, so that acks ride on data.</summary>
    public static readonly TimeSpan AckDelay = TimeSpan.FromMilliseconds(40);

    /// <summary>The time between flushes while something waits to be sent.</summary>
    public static readonly TimeSpan FlushInterval = TimeSpan.FromMilliseconds(10);

    /// <summary>How long a closing connection tries to deliver its events, and the silence that ends that sooner.</summary>
    public static readonly TimeSpan Drain = TimeSpan.FromSeconds(5), DrainSilence = TimeSpan.FromSeconds(2);

    /// <summary>How long it then repeats its goodbye, and how often. On a slow path, waiting to learn each one's fate leaves too few tries.</summary>
    public static readonly TimeSpan Goodbye = TimeSpan.FromSeconds(1), GoodbyeEvery = TimeSpan.FromMilliseconds(125);

    public static readonly TimeSpan HandshakeResend = TimeSpan.FromMilliseconds(200);

    /// <summary>How long one step of a handshake may go unanswered before all starts afresh.</summary>
    public static readonly TimeSpan HandshakeStep = TimeSpan.FromSeconds(2);
}
