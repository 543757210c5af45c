namespace BattleSync.Transport;

/// <summary>
/// Reports which of the server's packets were received and used. An ack is: the sender's clock in microseconds (4),
/// the highest packet number (4), how many microseconds ago that arrived (4), and a bit for each packet before it, nearest first.
/// </summary>
internal sealed class AckWriter
{
    public const int ClockAt = 0, HighestAt = 4, HeldAt = 8, FixedBytes = 12;

    private const int MaxMaskBytes = 32;

    /// <summary>So many successive acks report a packet, since acks get lost too.</summary>
    private const int Repeats = 8;

    private readonly ReplayWindow used = new();
    private readonly ulong[] reported = new ulong[Repeats];
    private int oldestReport;
    private TimeSpan highestArrived;

    public bool HasRecorded => used.Next > 0;

    public bool HasNews { get; private set; }

    /// <summary>When an ack must go even alone. It is TimeSpan.MaxValue if none is owed.</summary>
    public TimeSpan DueAt { get; private set; } = TimeSpan.MaxValue;

    public void Record(ulong number, TimeSpan arrived, TimeSpan dueAt)
    {
        if (number >= used.Next)
        {
            highestArrived = arrived;
        }
        used.Add(number);
        HasNews = true;
        DueAt = Durations.Min(DueAt, dueAt);
    }

    /// <summary>Writes an ack's body, and returns its size. Something must have been recorded.</summary>
    public int Write(byte[] buffer, int at, TimeSpan now, TimeSpan clock)
    {
        (HasNews, DueAt) = (false, TimeSpan.MaxValue);
        ulong highest = used.Next - 1;
        int maskBytes = (int)Math.Min((highest - reported[oldestReport] + 7) / 8, MaxMaskBytes);
        reported[oldestReport] = highest;
        oldestReport = (oldestReport + 1) % Repeats;

        LittleEndian.Write32(buffer, at + ClockAt, (uint)clock.WholeMicros());
        LittleEndian.Write32(buffer, at + HighestAt, (uint)highest);
        LittleEndian.Write32(buffer, at + HeldAt, (uint)Math.Min(Math.Max((now - highestArrived).WholeMicros(), 0), uint.MaxValue));
        Array.Clear(buffer, at + FixedBytes, maskBytes);
        for (int back = 0; back < 8 * maskBytes; back++)
        {
            if (used.Has(highest - 1 - (ulong)back))
            {
                buffer[at + FixedBytes + back / 8] |= (byte)(1 << (back % 8));
            }
        }
        return FixedBytes + maskBytes;
    }
}
