using BattleSync.Crypto;

namespace BattleSync.Transport;

/// <summary>Gathers frames into datagrams, each led by any news for the server's acks. It seals, records, charges and sends them.</summary>
internal sealed class PacketWriter(Agreement agreement, TimeSpan connectedAt, AckWriter acks, SentPackets sent, Pacer pacer, Action<byte[], int> transmit) : IDisposable
{
    /// <summary>The least room in a datagram that is worth offering to the state stream.</summary>
    private const int LeastStateRoomBytes = 64;

    private readonly NoiseCipher cipher = new(agreement.SendKey, Envelope.MaxFramesBytes);
    private readonly TimeSpan epoch = connectedAt;
    private int framesBytes, reliableBytes;
    private Cargo cargo;
    private IStateStream? filledBy;

    /// <summary>The open datagram.</summary>
    public byte[] Bytes { get; } = new byte[Envelope.MaxDatagramBytes];

    /// <summary>The open datagram's packet number.</summary>
    public ulong Number => sent.Next;

    public bool IsOpen => framesBytes > 0;

    /// <summary>The largest body that the open datagram still takes.</summary>
    public int RoomBytes => Envelope.MaxBodyBytes - framesBytes;

    public TimeSpan LastSentAt { get; private set; } = connectedAt;

    private int NextBodyAt => Envelope.HeaderBytes + framesBytes + Envelope.FrameHeaderBytes;

    /// <summary>Reads this end's connection clock.</summary>
    public TimeSpan ClockAt(TimeSpan moment) => moment - epoch;

    /// <summary>Opens a datagram with an ack, if none is open and there is news.</summary>
    public void Begin(TimeSpan now)
    {
        if (!IsOpen && acks.HasNews)
        {
            AddAck(now);
        }
    }

    public void AddAck(TimeSpan now) => Commit(FrameType.Ack, acks.Write(Bytes, NextBodyAt, now, ClockAt(now)));

    /// <summary>Adds a frame, in a new datagram if need be, and returns where in Bytes the caller must write its body.</summary>
    public int AddFrame(FrameType type, int bodyBytes, Cargo kind, TimeSpan now)
    {
        MakeRoom(bodyBytes, now);
        int at = NextBodyAt;
        Commit(type, bodyBytes);
        cargo |= kind;
        reliableBytes += kind == Cargo.Segments ? bodyBytes : 0;
        return at;
    }

    public void AddFrame(FrameType type, ArraySegment<byte> body, Cargo kind, TimeSpan now) =>
        Buffer.BlockCopy(body.Array!, body.Offset, Bytes, AddFrame(type, body.Count, kind, now), body.Count);

    /// <summary>Lets the state stream add a frame, in a new datagram if need be. Returns false if it had nothing.</summary>
    public bool TryAddState(IStateStream state, TimeSpan now)
    {
        MakeRoom(LeastStateRoomBytes, now);
        int size = state.Fill(Number, Bytes, NextBodyAt, RoomBytes);
        if (size == 0)
        {
            return false;
        }
        Commit(FrameType.State, size);
        cargo |= Cargo.NeedsAck;
        filledBy = state;
        return true;
    }

    /// <summary>Sends the open datagram, if there is one.</summary>
    public void Send(TimeSpan now)
    {
        if (!IsOpen)
        {
            return;
        }
        Bytes[0] = (byte)DatagramType.Sealed;
        LittleEndian.Write32(Bytes, Envelope.ConnectionIdAt, agreement.ConnectionId);
        LittleEndian.Write32(Bytes, Envelope.PacketNumberAt, (uint)Number);
        cipher.Seal(Number, Bytes, Envelope.HeaderBytes, framesBytes);
        int size = Envelope.EmptyBytes + framesBytes;
        pacer.Spend(size + Envelope.UdpHeaderBytes, reliableBytes);
        sent.Add(now, size + Envelope.UdpHeaderBytes, cargo, filledBy);
        (framesBytes, reliableBytes, cargo, filledBy, LastSentAt) = (0, 0, Cargo.None, null, now);
        transmit(Bytes, size);
    }

    public void Dispose() => cipher.Dispose();

    private void MakeRoom(int bodyBytes, TimeSpan now)
    {
        Begin(now);
        if (bodyBytes > RoomBytes)
        {
            Send(now);
        }
    }

    private void Commit(FrameType type, int bodyBytes)
    {
        Bytes[Envelope.HeaderBytes + framesBytes] = (byte)type;
        LittleEndian.Write16(Bytes, Envelope.HeaderBytes + framesBytes + 1, bodyBytes);
        framesBytes += Envelope.FrameHeaderBytes + bodyBytes;
    }
}
