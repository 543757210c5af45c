using System.Net;
using System.Threading;
using BattleSync.Crypto;
using BattleSync.Transport;
using BattleSync.Ways;

namespace BattleSync;

/// <summary>
/// Hands guests' datagrams to the server on this machine, and the server's back to the mod. Each guest has a <see cref="GuestTunnel"/>.
/// The server never takes a guest for a local player, so a guest needs the whole join string. Limits and bans go by the guest's number.
/// </summary>
public sealed class HostTunnel : IDisposable
{
    private const int MaxGuests = 256;
    private static readonly TimeSpan IntroduceEvery = TimeSpan.FromSeconds(1), ForgetAfter = TimeSpan.FromSeconds(15);

    private readonly Action<ulong, byte[], int> sendToGuest;
    private readonly UdpSocket socket;
    private readonly EndPoint server;

    // The list is their lock.
    private readonly List<Guest> guests = [];
    private readonly byte[] wrapped = new byte[Rendezvous.RelayedHeaderBytes + Envelope.MaxDatagramBytes];

    /// <summary>Opens the tunnel's end.</summary>
    /// <param name="joinString">The server's, such as <see cref="LocalServer.LocalJoinString"/>. Only its port is used.</param>
    /// <param name="sendToGuest">Sends so many bytes of a buffer to a guest, as a <see cref="GuestTunnel"/>'s callback does to the host.</param>
    /// <exception cref="FormatException">The join string makes no sense.</exception>
    public HostTunnel(string joinString, Action<ulong, byte[], int> sendToGuest)
    {
        this.sendToGuest = sendToGuest ?? throw new ArgumentNullException(nameof(sendToGuest));
        var join = JoinString.Parse(joinString ?? "");
        var address = new IPEndPoint(IPAddress.TryParse(join.Host, out var given) && IPAddress.IsLoopback(given) ? given : IPAddress.Loopback, join.Port);
        socket = UdpSocket.ToReach([address]);
        server = socket.Prepare(address);
        new Thread(() => socket.ReadAll(new byte[wrapped.Length], PassBack)) { Name = "BattleSync tunnel", IsBackground = true }.Start();
    }

    /// <summary>Takes what has come from a guest, on any thread. Beyond 256 guests at once, a new one's datagrams are dropped.</summary>
    /// <param name="guest">A number that the guest cannot choose, such as its Steam ID.</param>
    /// <param name="datagram">It is not kept.</param>
    /// <param name="size">The bytes that count.</param>
    /// <exception cref="ArgumentException">The buffer is smaller than the size.</exception>
    public void Receive(ulong guest, byte[] datagram, int size)
    {
        var now = Clock.Now;
        lock (guests)
        {
            if (!GuestTunnel.IsDatagram(datagram, size) || Find(guest, now) is not { } known)
            {
                return;
            }
            if (now >= known.IntroducedAt + IntroduceEvery || datagram[0] == (byte)DatagramType.Probe) // the server may be a new one
            {
                known.IntroducedAt = now;
                socket.Send(known.Introduction, known.Introduction.Length, server);
            }
            wrapped[0] = (byte)DatagramType.Relayed;
            LittleEndian.Write32(wrapped, Rendezvous.ChannelAt, known.Channel);
            Buffer.BlockCopy(datagram, 0, wrapped, Rendezvous.RelayedHeaderBytes, size);
            socket.Send(wrapped, Rendezvous.RelayedHeaderBytes + size, server);
        }
    }

    /// <summary>Closes it. Its guests lose their way.</summary>
    public void Dispose() => socket.Dispose();

    private Guest? Find(ulong number, TimeSpan now)
    {
        for (int i = guests.Count - 1; i >= 0; i--)
        {
            if (guests[i].Number == number)
            {
                return guests[i];
            }
            if (now > guests[i].IntroducedAt + ForgetAfter)
            {
                guests.RemoveAt(i);
            }
        }
        if (guests.Count == MaxGuests)
        {
            return null;
        }
        guests.Add(new(number, Entropy.Draw(sizeof(uint))) { IntroducedAt = now - IntroduceEvery });
        return guests[guests.Count - 1];
    }

    private void PassBack(byte[] datagram, int size)
    {
        if (size <= Rendezvous.RelayedHeaderBytes || datagram[0] != (byte)DatagramType.Relayed || NumberOn(LittleEndian.Read32(datagram, Rendezvous.ChannelAt)) is not { } guest)
        {
            return;
        }
        Buffer.BlockCopy(datagram, Rendezvous.RelayedHeaderBytes, datagram, 0, size - Rendezvous.RelayedHeaderBytes);
        try
        {
            sendToGuest(guest, datagram, size - Rendezvous.RelayedHeaderBytes);
        }
        catch (Exception)
        {
            // It counts as lost. One that left this thread would end the game.
        }
    }

    private ulong? NumberOn(uint channel)
    {
        lock (guests)
        {
            foreach (var guest in guests)
            {
                if (guest.Channel == channel)
                {
                    return guest.Number;
                }
            }
            return null;
        }
    }

    private sealed class Guest(ulong number, byte[] channel)
    {
        public ulong Number => number;

        public uint Channel { get; } = LittleEndian.Read32(channel, 0);

        /// <summary>Gives it a /64 of its own in 100::/8, which no network uses.</summary>
        public byte[] Introduction { get; } = Rendezvous.Introduction(channel, [1, .. Hashes.Sha256(BitConverter.GetBytes(number)).Take(7), .. new byte[8]]);

        public TimeSpan IntroducedAt { get; set; }
    }
}
