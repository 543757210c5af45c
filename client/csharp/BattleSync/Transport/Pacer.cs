namespace BattleSync.Transport;

/// <summary>Keeps a connection within its budget, and within what its path carries.</summary>
internal sealed class Pacer(TimeSpan now)
{
    public const int BytesPerKilobit = 125;

    /// <summary>Leaves room under a budget for saved-up credit, and for the player's other connection.</summary>
    private const double BudgetUse = 0.985;

    /// <summary>The most that a burst asks of a path.</summary>
    private const double BurstBytesPerS = 10_000 * BytesPerKilobit;

    private const int DatagramOverheadBytes = Envelope.UdpHeaderBytes + Envelope.EmptyBytes;

    /// <summary>So much of unused rate may be saved up, or two ticks if they are longer.</summary>
    private static readonly TimeSpan LeastCreditSpan = TimeSpan.FromMilliseconds(70);

    private static readonly TimeSpan YieldingCreditSpan = TimeSpan.FromMilliseconds(20);

    private double budgetBytesPerS = BurstBytesPerS;
    private double budgetCreditBytes, pathCreditBytes; // negative after overstepping
    private TimeSpan creditSpan = LeastCreditSpan, refilledAt = now - LeastCreditSpan;

    public PathRate Path { get; } = new(now);

    public bool Bursting { get; set; }

    /// <summary>The credit within the budget, as payload.</summary>
    public int CreditBytes => PayloadOf(Math.Min(budgetCreditBytes, pathCreditBytes));

    /// <summary>The backlog that keeps a transfer's path busy between two flushes.</summary>
    public int LookaheadBytes => (int)(Path.BytesPerS * LeastCreditSpan.TotalSeconds);

    public void SetBudget(int kbps)
    {
        budgetBytesPerS = kbps > 0 ? (double)kbps * BytesPerKilobit * BudgetUse : BurstBytesPerS;
        Path.BytesPerS = kbps > 0 ? Math.Max(Path.BytesPerS, budgetBytesPerS) : BurstBytesPerS;
    }

    public void SetTransfer(Transfer transfer)
    {
        if (transfer != Path.Transfer)
        {
            Path.SetTransfer(transfer);
            (Bursting, creditSpan, pathCreditBytes) = (transfer != Transfer.None, transfer == Transfer.Yielding ? YieldingCreditSpan : LeastCreditSpan, Math.Min(pathCreditBytes, 0));
        }
    }

    public void SetTick(TimeSpan period) => creditSpan = Durations.Max(period.Times(2), LeastCreditSpan);

    public void Refill(TimeSpan now, TimeSpan roundTrip)
    {
        Path.Adjust(now, roundTrip, Math.Max(budgetBytesPerS, Path.Transfer.CeilingKbps * BytesPerKilobit));
        double elapsedS = Math.Max((now - refilledAt).TotalSeconds, 0);
        refilledAt = now;
        budgetCreditBytes = Refilled(budgetCreditBytes, budgetBytesPerS, elapsedS);
        pathCreditBytes = Refilled(pathCreditBytes, Path.BytesPerS, elapsedS);
    }

    /// <summary>Divides the credit, in bytes of payload. Events come first, but cannot silence the state stream. Of what they leave, the state stream leaves bulk an eighth.</summary>
    public (int Events, int State, int Bulk) Share(int wantEvents, int wantState, int wantBulk)
    {
        int budget = PayloadOf(budgetCreditBytes), total = PayloadOf(pathCreditBytes);
        if (!Bursting)
        {
            total = Math.Min(total, budget);
        }
        wantState = Math.Min(wantState, budget);
        if (wantEvents + wantState + wantBulk > total && (Bursting || total < budget))
        {
            Path.ObserveStrain();
        }
        int events = Math.Min(wantEvents, Math.Max(total * 3 / 5, total - wantState));
        int bulk = Math.Min(wantBulk, Math.Max((total - events) / 8, total - events - wantState));
        return (events, Math.Min(budget, total - events - bulk), bulk);
    }

    public void Spend(int wireBytes, int reliableBytes)
    {
        pathCreditBytes -= wireBytes;
        if (!Bursting)
        {
            budgetCreditBytes -= wireBytes;
        }
        else if (wireBytes - reliableBytes >= 2 * DatagramOverheadBytes) // more than the burst was in it
        {
            budgetCreditBytes -= wireBytes - reliableBytes;
        }
    }

    private static int PayloadOf(double wireBytes)
    {
        const int PerDatagram = DatagramOverheadBytes + Envelope.FrameHeaderBytes;
        const int PerFlush = 2 * Envelope.FrameHeaderBytes + AckWriter.FixedBytes + 4;
        const int Plenty = int.MaxValue / 8; // keeps Share's sums in range
        double datagrams = Math.Ceiling(wireBytes / (Envelope.MaxDatagramBytes + Envelope.UdpHeaderBytes));
        return (int)Math.Min(Math.Max(wireBytes - datagrams * PerDatagram - PerFlush, 0), Plenty);
    }

    private double Refilled(double creditBytes, double bytesPerS, double elapsedS) =>
        Math.Min(creditBytes + bytesPerS * elapsedS, Math.Max(bytesPerS * creditSpan.TotalSeconds, Envelope.MaxDatagramBytes));
}
