using System.Net;
using System.Net.Sockets;

namespace BattleSync.Transport;

/// <summary>A bound UDP socket whose failures are only lost datagrams. It hides the platforms' differences, and is thread-safe.</summary>
internal sealed class UdpSocket : IDisposable
{
    /// <summary>SIO_UDP_CONNRESET, by which Windows fails a read because an earlier datagram met a closed port.</summary>
    private const int ReportClosedPorts = unchecked((int)0x9800000c);

    private readonly Socket socket;
    private volatile bool closed;

    private UdpSocket(IPAddress local)
    {
        socket = Unshared(local.AddressFamily);
        try
        {
            if (local.Equals(IPAddress.IPv6Any))
            {
                socket.DualMode = true;
            }
            socket.Bind(new IPEndPoint(local, 0));
        }
        catch
        {
            socket.Dispose();
            throw;
        }
        IfAllowed(() => socket.ReceiveBufferSize = TransportLimits.SocketBufferBytes);
        IfAllowed(() => socket.SendBufferSize = TransportLimits.SocketBufferBytes);
        if (Environment.OSVersion.Platform == PlatformID.Win32NT)
        {
            IfAllowed(() => socket.IOControl(ReportClosedPorts, new byte[4], null));
        }
    }

    public bool IsClosed => closed;

    /// <summary>Makes a socket that will have its port to itself. Mono's may otherwise be given one that another has, and take its datagrams.</summary>
    public static Socket Unshared(AddressFamily family)
    {
        var made = new Socket(family, SocketType.Dgram, ProtocolType.Udp);
        IfAllowed(() => made.SetSocketOption(SocketOptionLevel.Socket, SocketOptionName.ReuseAddress, false));
        return made;
    }

    /// <summary>Stays on loopback where it can, which spares the player a firewall prompt, and asks for IPv6 only if a server has it. With no servers, any may come.</summary>
    public static UdpSocket ToReach(IPEndPoint[] servers)
    {
        IPAddress[] addresses = [.. servers.Select(server => Unmapped(server.Address))];
        if (addresses.Length == 1 && IPAddress.IsLoopback(addresses[0]))
        {
            return new(IsIPv4(addresses[0]) ? IPAddress.Loopback : IPAddress.IPv6Loopback);
        }
        try
        {
            return new(addresses.Length > 0 && addresses.All(IsIPv4) ? IPAddress.Any : IPAddress.IPv6Any);
        }
        catch (SocketException) when (addresses.Length == 0 || addresses.Any(IsIPv4))
        {
            return new(IPAddress.Any); // this machine has no IPv6
        }
    }

    public bool CanReach(IPEndPoint server) => socket.AddressFamily == AddressFamily.InterNetworkV6 || IsIPv4(Unmapped(server.Address));

    /// <summary>Returns an address in the form that Send takes.</summary>
    public EndPoint Prepare(IPEndPoint server) => new SerializedEndPoint(
        new IPEndPoint(socket.AddressFamily == AddressFamily.InterNetworkV6 ? server.Address.MapToIPv6() : Unmapped(server.Address), server.Port));

    public void Send(byte[] datagram, int size, EndPoint to)
    {
        try
        {
            socket.SendTo(datagram, 0, size, SocketFlags.None, to);
        }
        catch (Exception failure) when (failure is SocketException or ObjectDisposedException)
        {
            // Every sender has to survive loss anyway.
        }
    }

    /// <summary>Hands over each datagram in a buffer, until Dispose.</summary>
    public void ReadAll(byte[] buffer, Action<byte[], int> take)
    {
        const int FailuresBeforePause = 100;
        for (int failures = 1; !closed; failures++)
        {
            if (TryReceive(buffer, out int size))
            {
                failures = 0;
                take(buffer, size);
            }
            else if (failures % FailuresBeforePause == 0)
            {
                // Windows reports oversized datagrams, and the fates of sent ones, as failures. None ends the socket.
                System.Threading.Thread.Sleep(1);
            }
        }
    }

    /// <summary>Waits for a datagram, or for Dispose. It does not ask who sent it, which would allocate and prove nothing.</summary>
    private bool TryReceive(byte[] buffer, out int size)
    {
        try
        {
            size = socket.Receive(buffer, 0, buffer.Length, SocketFlags.None, out SocketError error);
            return error == SocketError.Success;
        }
        catch (Exception failure) when (failure is SocketException or ObjectDisposedException)
        {
            size = 0;
            return false;
        }
    }

    public void Dispose()
    {
        closed = true;
        socket.Dispose();
    }

    private static bool IsIPv4(IPAddress address) => address.AddressFamily == AddressFamily.InterNetwork;

    private static IPAddress Unmapped(IPAddress address) => address.IsIPv4MappedToIPv6 ? address.MapToIPv4() : address;

    private static void IfAllowed(Action tune)
    {
        try
        {
            tune();
        }
        catch (Exception refusal) when (refusal is SocketException or NotSupportedException)
        {
            // The socket works without it.
        }
    }

    /// <summary>An IPEndPoint would be serialized afresh for every datagram.</summary>
    private sealed class SerializedEndPoint(IPEndPoint original) : EndPoint
    {
        private readonly SocketAddress serialized = original.Serialize();

        public override AddressFamily AddressFamily => original.AddressFamily;

        public override SocketAddress Serialize() => serialized;

        public override EndPoint Create(SocketAddress socketAddress) => original.Create(socketAddress);

        public override string ToString() => original.ToString();
    }
}
