namespace BattleSync.Transport;

internal enum KcpCommand : byte { Push = 81, Ack, AskWindow, TellWindow }

/// <summary>
/// The head of a KCP segment. Expected is the first sequence number that its sender lacks, and Window how many
/// it will take from there on. An ack has the Sequence and TimestampMs of the segment that it answers.
/// </summary>
internal readonly record struct KcpHeader(uint Conversation, KcpCommand Command, int Window, uint TimestampMs, uint Sequence, uint Expected, int DataBytes)
{
    public const int Bytes = 24;
    public const int MaxDataBytes = Envelope.MaxBodyBytes - Bytes;

    /// <summary>Compares sequence numbers, which wrap.</summary>
    public static int Distance(uint from, uint to) => (int)(to - from);

    /// <summary>Takes only whole segments of known commands. This protocol has no fragments, and data in every push and nothing else.</summary>
    public static bool TryRead(byte[] buffer, int at, int end, out KcpHeader header)
    {
        header = default;
        if (end - at < Bytes)
        {
            return false;
        }
        var command = (KcpCommand)buffer[at + 4];
        uint dataBytes = LittleEndian.Read32(buffer, at + 20);
        if (command is < KcpCommand.Push or > KcpCommand.TellWindow || buffer[at + 5] != 0
            || dataBytes > end - at - Bytes || (command == KcpCommand.Push) != (dataBytes > 0))
        {
            return false;
        }
        header = new(
            Conversation: LittleEndian.Read32(buffer, at),
            command,
            Window: LittleEndian.Read16(buffer, at + 6),
            TimestampMs: LittleEndian.Read32(buffer, at + 8),
            Sequence: LittleEndian.Read32(buffer, at + 12),
            Expected: LittleEndian.Read32(buffer, at + 16),
            (int)dataBytes);
        return true;
    }

    public void Write(byte[] buffer, int at)
    {
        LittleEndian.Write32(buffer, at, Conversation);
        buffer[at + 4] = (byte)Command;
        buffer[at + 5] = 0;
        LittleEndian.Write16(buffer, at + 6, Window);
        LittleEndian.Write32(buffer, at + 8, TimestampMs);
        LittleEndian.Write32(buffer, at + 12, Sequence);
        LittleEndian.Write32(buffer, at + 16, Expected);
        LittleEndian.Write32(buffer, at + 20, (uint)DataBytes);
    }
}
