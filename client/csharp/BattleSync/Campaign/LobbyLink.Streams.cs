using BattleSync.CampaignMap;
using BattleSync.Files;
using BattleSync.Transport;
using BattleSync.Wire;

namespace BattleSync.Campaign;

// What the lobby's connection carries beside its messages: the campaign map, and files.
internal sealed partial class LobbyLink
{
    private readonly MapStream map;
    private bool isMapWanted;

    public FileExchange Files { get; }

    protected override TimeSpan NextDuty => map.NextTickAt;

    protected override TimeSpan ModBurst => TimeSpan.FromSeconds(4);

    /// <summary>The first call asks the server for it.</summary>
    public MapStream WantMap()
    {
        if (!isMapWanted)
        {
            isMapWanted = true;
            OpenMap();
        }
        return map;
    }

    /// <summary>The thread may be asleep until its next ping.</summary>
    public void Rouse() => FlushSoon(Clock.Now);

    protected override void BeforeFlush(Connection connection, TimeSpan now)
    {
        map.PeerClockOffset = connection.PeerClockOffset;
        map.Sample(now);
        Files.BeforeFlush(connection, yields: scenes.Exists(static scene => !scene.HasEnded));
    }

    /// <summary>Follows each arrival on a new connection or in another lobby.</summary>
    private void OpenMap()
    {
        map.Open(null);
        if (isMapWanted)
        {
            Request(new OpenMap(), (answer, _) => map.Open(answer as MapOpened)); // after a failure, the next arrival asks
        }
    }
}
