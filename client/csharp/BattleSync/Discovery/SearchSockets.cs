using System.Net;
using System.Net.Sockets;
using BattleSync.Transport;

namespace BattleSync.Discovery;

/// <summary>The sockets of one search, opened as they are needed. They never block, and belong to one thread.</summary>
internal sealed class SearchSockets : IDisposable
{
    /// <summary>SIO_UDP_CONNRESET, by which Windows fails a read because an earlier datagram met a closed port.</summary>
    private const int ReportClosedPorts = unchecked((int)0x9800000c);

    private readonly Dictionary<IPAddress, Socket> byLocalAddress = [];

    /// <summary>Returns why the datagram could not be sent, or null.</summary>
    public string? Send(byte[] datagram, IPEndPoint to)
    {
        try
        {
            var local = LocalAddressFor(to.Address);
            if (!byLocalAddress.TryGetValue(local, out Socket? socket))
            {
                byLocalAddress[local] = socket = Open(local);
            }
            socket.SendTo(datagram, to);
            return null;
        }
        catch (Exception failure) when (failure is SocketException or NotSupportedException)
        {
            return failure.Message;
        }
    }

    /// <summary>Waits at most so long, and passes on at most one datagram for each socket.</summary>
    public void Receive(TimeSpan wait, byte[] buffer, Action<int, IPAddress> take)
    {
        List<Socket> ready = [.. byLocalAddress.Values];
        if (ready.Count > 0)
        {
            Socket.Select(ready, null, null, (int)Math.Max(wait.Ticks / 10, 0));
        }
        foreach (var socket in ready)
        {
            try
            {
                EndPoint from = new IPEndPoint(socket.AddressFamily == AddressFamily.InterNetwork ? IPAddress.Any : IPAddress.IPv6Any, 0);
                take(socket.ReceiveFrom(buffer, ref from), ((IPEndPoint)from).Address);
            }
            catch (SocketException)
            {
                // An ICMP error, or a datagram too large for the buffer.
            }
        }
    }

    public void Dispose()
    {
        foreach (var socket in byLocalAddress.Values)
        {
            socket.Dispose();
        }
    }

    /// <summary>Stays on loopback where it can, which spares the player a firewall prompt.</summary>
    private static IPAddress LocalAddressFor(IPAddress to) => to.AddressFamily == AddressFamily.InterNetwork
        ? IPAddress.IsLoopback(to) ? IPAddress.Loopback : IPAddress.Any
        : IPAddress.IsLoopback(to) ? IPAddress.IPv6Loopback : IPAddress.IPv6Any;

    private static Socket Open(IPAddress local)
    {
        var socket = UdpSocket.Unshared(local.AddressFamily);
        try
        {
            socket.Blocking = false;
            if (local.AddressFamily == AddressFamily.InterNetwork)
            {
                socket.EnableBroadcast = true;
            }
            socket.Bind(new IPEndPoint(local, 0));
        }
        catch
        {
            socket.Dispose();
            throw;
        }
        try
        {
            if (Environment.OSVersion.Platform == PlatformID.Win32NT)
            {
                socket.IOControl(ReportClosedPorts, new byte[4], null);
            }
        }
        catch (Exception refusal) when (refusal is SocketException or NotSupportedException)
        {
            // Receive outlasts those failures anyway.
        }
        return socket;
    }
}
