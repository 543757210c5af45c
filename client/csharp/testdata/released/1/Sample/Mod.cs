using System.Threading.Tasks;

namespace BattleSync.Sample;

/// <summary>The campaign side of a mod: it connects, meets another player, fights, and prints the result.</summary>
internal sealed class Mod(string name) : IDisposable
{
    private readonly BattleSyncClient client = new(new ClientOptions { Name = name, Lobby = "sample" });
    private Mission? mission;

    /// <summary>All that follows an await runs on the game's thread, inside Poll.</summary>
    public async Task PlayAsync(string joinString)
    {
        var challenged = new TaskCompletionSource<Challenge>();
        client.Challenged += challenge => challenged.TrySetResult(challenge);
        client.Disconnected += cause => challenged.TrySetException(cause);
        await client.ConnectAsync(joinString);

        // Whoever came second challenges.
        var rival = (await client.GetPlayersAsync()).LastOrDefault(player => player.Id.Value < client.Id.Value && player.Battle == default && !player.IsAway);
        Say(rival is null ? "waits for a challenge" : $"challenges {rival.Name}");
        Seat seat = rival is null ? await client.AcceptChallengeAsync((await challenged.Task).By) : await client.ChallengeAsync(rival.Id, "Sargot");

        var ended = new TaskCompletionSource<SeatEnding>();
        seat.Ended += ended.SetResult;
        seat.Interrupted += () => Say("is reconnecting");
        int men = seat.Side == Side.Attackers ? 200 : 150;
        Say($"loads {seat.Scene}, and brings {men} men for the {seat.Side}");
        mission = new Mission(seat, men, Say);

        var ending = await ended.Task;
        mission = null;
        Print(ending.Result ?? throw ending.Error!);
    }

    public void OnFrame(float elapsedS)
    {
        client.Poll();
        mission?.OnFrame(elapsedS);
    }

    /// <summary>Waits for the goodbye, since the process is about to exit.</summary>
    public void Dispose() => client.CloseAsync().Wait();

    private void Print(BattleResult result)
    {
        Say($"hears the result: {result.Winner} win by {result.Reason}");
        foreach (var party in result.Parties)
        {
            Say($"counts for {party.Name}: {party.Troops.Sum(troop => troop.Survivors)} standing, {party.Troops.Sum(troop => troop.Killed)} killed");
        }
    }

    private void Say(string news) => Console.WriteLine($"{name} {news}");
}
