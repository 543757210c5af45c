namespace BattleSync.Transport;

/// <summary>How the server's clock stands to ours: it was Lead ahead at Since, and gains Skew on each second of ours.</summary>
internal readonly record struct ClockOffset(TimeSpan Lead, double Skew = 0, TimeSpan Since = default)
{
    /// <summary>Returns the server's clock at a moment, less that moment.</summary>
    public TimeSpan At(TimeSpan moment) => Lead + (moment - Since).Times(Skew);
}
