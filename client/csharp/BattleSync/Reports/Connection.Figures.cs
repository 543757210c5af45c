namespace BattleSync.Transport;

/// <summary>How a connection is doing. The packets are all that it has sent whose fate is known.</summary>
internal readonly record struct LinkFigures(TimeSpan RoundTrip, double PathKbps, long DeliveredPackets, long LostPackets, long DeliveredBytes, int BacklogBytes);

internal sealed partial class Connection
{
    private long deliveredPackets, lostPackets, deliveredBytes;

    public LinkFigures ReadFigures() =>
        new(RoundTrip, pacer.Path.BytesPerS / Pacer.BytesPerKilobit, deliveredPackets, lostPackets, deliveredBytes, Backlog(Lane.Events) + Backlog(Lane.Bulk));

    private void CountFate(int wireBytes, bool delivered)
    {
        if (delivered)
        {
            (deliveredPackets, deliveredBytes) = (deliveredPackets + 1, deliveredBytes + wireBytes);
        }
        else
        {
            lostPackets++;
        }
    }
}
