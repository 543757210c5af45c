using BattleSync.Transport;

namespace BattleSync;

/// <summary>
/// A way to the server that the mod carries itself, as over Steam's networking. Give it to <see cref="ClientOptions.Tunnel"/>.
/// Its other end is the <see cref="HostTunnel"/> in the game that runs the server.
/// </summary>
/// <param name="sendToHost">Sends so many bytes of a buffer, unreliably: 1,200 at the most. It is called on background threads, one at a time.
/// It must not keep the buffer or wait. If it throws, the datagram counts as lost.</param>
public sealed class GuestTunnel(Action<byte[], int> sendToHost)
{
    private readonly Action<byte[], int> sendToHost = sendToHost ?? throw new ArgumentNullException(nameof(sendToHost));
    private readonly object sending = new();
    private volatile Endpoint? endpoint;

    /// <summary>Leaves the join string's addresses untried, which keeps the guest's own from the server. By default the client moves to a direct way if there is one.</summary>
    public bool IsOnlyWay { get; set; }

    /// <summary>Takes what has come from the host's game, on any thread. It keeps no reference to the buffer, and drops what makes no sense.</summary>
    /// <exception cref="ArgumentException">The buffer is smaller than the size.</exception>
    public void Receive(byte[] datagram, int size)
    {
        if (IsDatagram(datagram, size))
        {
            endpoint?.Take(datagram, size, Clock.Now);
        }
    }

    internal static bool IsDatagram(byte[] datagram, int size) =>
        size <= datagram?.Length ? size is > 0 and <= Envelope.MaxDatagramBytes : throw new ArgumentException("the buffer is smaller than the size", nameof(datagram));

    internal void LeadTo(Endpoint client) => endpoint = client;

    internal void Send(byte[] datagram, int size)
    {
        try
        {
            lock (sending)
            {
                sendToHost(datagram, size);
            }
        }
        catch (Exception)
        {
            // One that left a thread of the library's would end the game.
        }
    }
}
