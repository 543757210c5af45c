using System.Threading.Tasks;
using BattleSync.Files;
using BattleSync.Transport;

namespace BattleSync;

// What keeps a campaign in step: results, the map, and save files.
public sealed partial class BattleSyncClient
{
    private readonly List<MapParty> checkedParties = [];

    /// <summary>Fetches the result of a battle that the player has fought in, by its <see cref="Seat.ResultKey"/>.</summary>
    public Task<BattleResult> GetResultAsync(string key) => link.Ask<Wire.Recalled, BattleResult>(new Wire.GetResult { Key = key }, recalled => new BattleResult(recalled.Result));

    /// <summary>Says where all of the parties are that this game moves on the campaign map. One that it leaves out is gone. Call it on every frame, or five times a second.</summary>
    /// <remarks>The lobby gets them at that rate, in under 100 kbit/s. If two players publish one number, the last to have moved it wins.</remarks>
    /// <exception cref="ArgumentException">A party's number is not from 0 to 4,095, or its position or yaw is not finite.</exception>
    public void PublishMap(IEnumerable<MapParty> parties)
    {
        checkedParties.Clear();
        checkedParties.AddRange(parties);
        foreach (var party in checkedParties)
        {
            if (party.Number is < 0 or >= Wire.Limits.MaxMapParties || !party.Position.IsValid || !Point3.IsInRange(party.Yaw))
            {
                throw new ArgumentException($"{party} needs a number from 0 to {Wire.Limits.MaxMapParties - 1}, and a position and a yaw that are finite", nameof(parties));
            }
        }
        lock (link.Gate)
        {
            var map = link.WantMap();
            map.Publish(checkedParties, Clock.Now);
            if (map.NextTickAt == TimeSpan.MaxValue)
            {
                link.Rouse();
            }
        }
    }

    /// <summary>Fills a list with the parties that others publish, by number, where they should be shown now. That is 0.6 s in the past. The first call asks for the map.</summary>
    public void SampleMap(ICollection<MapParty> parties)
    {
        (parties ?? throw new ArgumentNullException(nameof(parties))).Clear();
        lock (link.Gate)
        {
            link.WantMap().Show(parties, Clock.Now);
        }
    }

    /// <summary>Offers a file of up to 256 MB to up to 64 others in the lobby, who get <see cref="FileOffered"/>. Leave the file as it is until the transfer has ended.</summary>
    public FileTransfer SendFile(string path, IEnumerable<ClientId> to)
    {
        var file = new OutgoingFile(link, to.Where(player => player != Id).Select(player => player.Value));
        lock (link.Gate)
        {
            link.Files.Outgoing.Add(file);
            if (link.HasEnded)
            {
                file.Fail(link.Failure!);
            }
            return new FileTransfer(file, path);
        }
    }
}
