// The snippets of the release's modding.md, with what they leave to the reader.
using System.IO;
using System.Threading.Tasks;
using BattleSync;

internal abstract class Snippets<Agent, MyHandler> where Agent : class where MyHandler : BattleHandler<Agent>, new()
{
    protected abstract void Load(Seat seat);
    protected abstract void Show(string text);

    private async Task Connect(string path)
    {
var client = new BattleSyncClient(new ClientOptions
{
    Name = "Ira",
    Password = "",      // the server's, if it has one
    Lobby = "calradia", // the campaign's invite code; players see only those in their lobby
    Identity = File.Exists(path) ? PlayerIdentity.Import(File.ReadAllText(path)) : null,
});
client.IdentityChanged += identity => File.WriteAllText(path, identity.Export());
client.Challenged += async challenge =>
{
    try { Load(await client.AcceptChallengeAsync(challenge.By)); }
    catch (BattleSyncException refusal) { Show(refusal.Message); }
};
await client.ConnectAsync("192.0.2.1:7347#fingerprint"); // the join string that the server prints
    }

    private async Task Fight(BattleSyncClient client, List<Agent> myAgents)
    {
Player opponent = (await client.GetPlayersAsync()).First(player => player.Id != client.Id);
Seat seat = await client.ChallengeAsync(opponent.Id, "Sargot");
seat.Ended += ending => Show(ending.Result?.Reason ?? ending.Error.Message); // it has one or the other
// ... load seat.Scene, within the server's --load-limit of 15 minutes ...
Battle<Agent> battle = seat.Enter(new MyHandler(), myAgents, reserves: 200); // a side with reserves is not beaten
battle.Ready(); // when the player has deployed
    }

    private async Task Rejoin(BattleSyncClient client, MyHandler handler, List<Agent> myAgents, Battle<Agent> battle)
    {
if (client.UnfinishedBattle is BattleId unfinished)
{
    Seat seat = await client.RejoinAsync(unfinished);
    seat.Ended += ending => Show(ending.Result?.Reason ?? ending.Error.Message); // at once, if it is over
    // ... load seat.Scene ...
    battle = seat.HasEntered ? seat.Resume(handler) : seat.Enter(handler, myAgents);
}
    }
}
