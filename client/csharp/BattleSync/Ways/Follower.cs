namespace BattleSync.Ways;

/// <summary>Keeps one connection on the way that its route has chosen, and tells the route when that is silent.</summary>
internal sealed class Follower(Route route, Candidate way)
{
    /// <summary>When the first packet went out that no ack has followed.</summary>
    private TimeSpan? unansweredSince;

    public void Send(byte[] datagram, int size) => way.Send(datagram, size);

    public void NoteAck() => unansweredSince = null;

    /// <summary>Returns whether the way has changed.</summary>
    public bool Follow(TimeSpan now, TimeSpan roundTrip, bool awaitsAck)
    {
        if (route.Present is { } chosen && chosen != way)
        {
            (way, unansweredSince) = (chosen, null);
            return true;
        }
        unansweredSince ??= awaitsAck ? now : null;
        if (now - unansweredSince > Route.DoubtAfter + roundTrip + roundTrip)
        {
            route.Doubt(now);
        }
        return false;
    }
}
